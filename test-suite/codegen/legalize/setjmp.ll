; A value that is live across `setjmp` is still there when it returns a second time.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show_double(double)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
@buffer = global [64 x i64] zeroinitializer

define void @twice(double %x) {
  %kept = fmul double %x, 3.0
  %second = call i32 @_setjmp(ptr @buffer)
  %is.first = icmp eq i32 %second, 0
  br i1 %is.first, label %first, label %again
first:
  %other = fadd double %x, 100.0
  call void @show_double(double %x)
  call void @show_double(double %other)
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
again:
  call void @show_double(double %kept)
  ret void
}

define i32 @main() {
; CHECK: 2
; CHECK-NEXT: 102
; CHECK-NEXT: 6
  call void @twice(double 2.0)
  ret i32 0
}
