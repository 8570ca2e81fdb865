# Prints a program that prints 0 for each atomic operation that does what it should.
echo 'declare void @show(i32)
@cells = global [3 x i128] zeroinitializer, align 16'
count=0
# check TYPE OLD NEW INSTRUCTION [INTEGER-TYPE]: the instruction leaves the value that it found in %old.
check() {
    local type=$1 int=${5-$1}
    echo "define void @case$((++count))() {
        %at = getelementptr $type, ptr @cells, i32 1
        %after = getelementptr $type, ptr @cells, i32 2
        store [3 x i128] [i128 -1, i128 -1, i128 -1], ptr @cells
        store atomic $type $2, ptr %at seq_cst, align $bytes
        $4
        %new = load atomic $type, ptr %at acquire, align $bytes
        %a = bitcast $type %old to $int   %b = bitcast $type $2 to $int   %bad.old = icmp ne $int %a, %b
        %c = bitcast $type %new to $int   %d = bitcast $type $3 to $int   %bad.new = icmp ne $int %c, %d
        %e = load $int, ptr @cells   %f = load $int, ptr %after   %g = and $int %e, %f   %bad.rest = icmp ne $int %g, -1
        %bad.value = or i1 %bad.old, %bad.new   %bad = or i1 %bad.value, %bad.rest
        %number = select i1 %bad, i32 $count, i32 0
        call void @show(i32 %number)  ret void }"
}
for bytes in 1 2 4 8 16; do
    int=i$((8 * bytes))
    for row in xchg,5 add,2 sub,-8 and,5 nand,-6 or,-3 xor,-8 max,5 min,-3 umax,-3 umin,5 uinc_wrap,0 udec_wrap,5 \
        usub_cond,-8 usub_sat,-8; do
        check $int -3 "${row#*,}" "%old = atomicrmw ${row%,*} ptr %at, $int 5 acq_rel"
    done
    for row in -3,9,true -2,-3,false; do
        IFS=, read -r expected new swapped <<<"$row"
        check $int -3 "$new" "%pair = cmpxchg ptr %at, $int $expected, $int 9 release acquire
            %seen = extractvalue { $int, i1 } %pair, 0   %swapped = extractvalue { $int, i1 } %pair, 1
            %right = icmp eq i1 %swapped, $swapped   %old = select i1 %right, $int %seen, $int 0"
    done
done
for format in half,2 float,4 double,8; do
    bytes=${format#*,}
    for row in fadd,5.5 fsub,-2.5 fmax,4.0; do
        check "${format%,*}" 1.5 "${row#*,}" "%old = atomicrmw ${row%,*} ptr %at, ${format%,*} 4.0 seq_cst" i$((8 * bytes))
    done
done
bytes=1
check i32 7 8 "%old = atomicrmw add ptr %at, i32 1 monotonic, align 1"
check i64 7 8 "fence seq_cst  %old = atomicrmw add ptr %at, i64 1 monotonic, align 2  fence syncscope(\"singlethread\") acquire"
echo "define i32 @main() { $(printf 'call void @case%d() ' $(seq $count)) ret i32 0 }"
