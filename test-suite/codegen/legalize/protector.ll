; The stack protector passes a buffer that is exactly filled, and stops one that is overrun.
; REQUIRES: all-targets
; RUN: sed s/SIZE/32/ %s | run-on all - | irc-filecheck %s
; RUN: sed s/SIZE/33/ %s | sed 's/i8 0,/i8 65,/' | run-on all - --exit=134
; CHECK: intact

@intact = constant [7 x i8] c"intact\00"
declare i32 @puts(ptr)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

define void @fill(i32 %size) sspstrong {
  %buffer = alloca [32 x i8]
  call void @llvm.memset.p0.i32(ptr %buffer, i8 0, i32 %size, i1 true)
  ret void
}

define i32 @main() {
  call void @fill(i32 SIZE)
  call i32 @puts(ptr @intact)
  ret i32 0
}
