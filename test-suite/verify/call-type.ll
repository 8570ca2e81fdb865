; A call whose type is not its callee's is legal, so it is only a warning, which points at both.
; RUN: irc-opt -passes=verify -disable-output %s 2>&1 | irc-filecheck %s

declare i32 @printf(ptr, ...)
declare void @wide(i8, i64)
declare fastcc void @fast()

define void @f(ptr %format) {
  call i32 @printf(ptr %format)
  call void @wide(i8 1, i32 2)
  call void @fast()
  call float @llvm.sqtr.f32(float 1.0)
  ret void
}
; CHECK: warning: `@printf` is called as `i32 (ptr)`, which is not its type
; CHECK: call-type.ll:9:12
; CHECK: declared as `i32 (ptr, ...)`
; CHECK: `call i32 (ptr, ...) @printf(...)`
; CHECK: call-type.ll:10:29
; CHECK: it takes `i64` here, not `i32`
; CHECK: warning: this call's calling convention is not that of `@fast`
; CHECK: warning: irc knows no intrinsic `llvm.sqtr`
; CHECK: did you mean `llvm.sqrt`?
