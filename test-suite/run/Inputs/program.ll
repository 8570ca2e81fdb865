%Node = type { i16, ptr, [3 x i8] }

@format = constant [17 x i8] c"%5d %s %.2e %lx\0A\00"
@table = global [2 x ptr] [ptr @sum, ptr getelementptr (i8, ptr @format, i32 4)]

declare i32 @printf(ptr, ...)
declare ptr @malloc(i32)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare i32 @llvm.fshl.i32(i32, i32, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.va_start.p0(ptr)

define i128 @sum(i32 %count, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i64
  %wide = sext i64 %first to i128
  %product = mul nsw i128 %wide, 77777777777777777777
  ret i128 %product
}

define i32 @main() {
entry:
  %node = alloca %Node
  %block = call ptr @malloc(i32 20)
  store %Node { i16 7, ptr @format, [3 x i8] c"ab\00" }, ptr %node
  call void @llvm.memcpy.p0.p0.i32(ptr %block, ptr %node, i32 19, i1 false)
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %lanes = phi <4 x i16> [ splat (i16 3), %entry ], [ %mixed, %loop ]
  %short = load i16, ptr %block, align 2
  %changed = insertelement <4 x i16> %lanes, i16 %short, i32 %index
  %mixed = shl nuw <4 x i16> %changed, <i16 1, i16 2, i16 0, i16 3>
  %next = add nsw i32 %index, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  %bits = bitcast <4 x i16> %mixed to i64
  %function = load ptr, ptr @table
  %total = call i128 (i32, ...) %function(i32 1, i64 %bits)
  %real = sitofp i128 %total to double
  %larger = call ptr @realloc(ptr %block, i64 40000)
  %text = getelementptr inbounds %Node, ptr %larger, i32 0, i32 2
  %turned = call i32 @llvm.fshl.i32(i32 %next, i32 5, i32 30)
  call i32 (ptr, ...) @printf(ptr @format, i32 %turned, ptr %text, double %real, i64 %bits)
  call void @free(ptr %larger)
  ret i32 0
}
