# Prints a module with one function for each block operation, size and alignment, and a table of them.
echo "%case = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr }"
cases=()
for size in {0..40} 63 64 100 259 1001; do
    for align in 1 8; do
        name=$size.$align to="ptr align $align %to" from="ptr align $align %from"
        for op in memcpy memcpy.inline memmove; do
            echo "define void @$op.$name(ptr %to, ptr %from) {
                call void @llvm.$op.p0.p0.i32($to, $from, i32 $size, i1 false)  ret void }"
        done
        for op in memset memset.inline; do
            echo "define void @$op.$name(ptr %to, i32 %value) {  %byte = trunc i32 %value to i8
                call void @llvm.$op.p0.i32($to, i8 %byte, i32 $size, i1 false)  ret void }"
        done
        echo "define i32 @bcmp.$name(ptr %to, ptr %from) {
            %r = call i32 @bcmp(ptr %to, ptr %from, i32 $size)  ret i32 %r }"
        cases+=("%case { i32 $size, i32 $align$(printf ", ptr @%s.$name" memcpy{,.inline} memmove memset{,.inline} bcmp) }")
    done
done
echo "declare i32 @bcmp(ptr, ptr, i32)
@count = constant i32 ${#cases[@]}
@cases = constant [${#cases[@]} x %case] [$(IFS=,; echo "${cases[*]}")]"
