; Tail calls run in constant stack: ten million frames would not fit.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines
; RUN: sed 's/musttail call fastcc/tail call fastcc/' %s | run-on all -O2 - %S/Inputs/show.c | irc-filecheck %s

declare void @show(i32)
declare void @show64(i64)
declare void @llvm.va_start.p0(ptr)

; The stack arguments change places on every turn.
define i32 @rotate(i32 %n, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %more
more:
  %m = sub i32 %n, 1
  %r = musttail call i32 @rotate(i32 %m, i32 %h, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g)
  ret i32 %r
stop:
  ret i32 %a
}

define fastcc i64 @count(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %more
more:
  %m = sub i32 %n, 1
  %r = musttail call fastcc i64 @count(i32 %m)
  ret i64 %r
stop:
  ret i64 u0x123456789
}

define i32 @add(i32 %first, ...) {
  %list = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %second = va_arg ptr %list, i32
  %third = va_arg ptr %list, double
  %whole = fptosi double %third to i32
  %partial = add i32 %first, %second
  %sum = add i32 %partial, %whole
  ret i32 %sum
}

; A thunk hands on arguments that it cannot name.
define i32 @thunk(i32 %first, ...) "thunk" {
  %changed = add i32 %first, 100
  %r = musttail call i32 (i32, ...) @add(i32 %changed, ...)
  ret i32 %r
}

define i32 @swap([6 x i32] %unused, ptr byval([9 x i32]) %a, ptr byval([9 x i32]) %b, i1 %again) {
  br i1 %again, label %more, label %stop
more:
  %r = musttail call i32 @swap([6 x i32] %unused, ptr byval([9 x i32]) %b, ptr byval([9 x i32]) %a, i1 false)
  ret i32 %r
stop:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %difference = sub i32 %x, %y
  ret i32 %difference
}

@small = constant [9 x i32] zeroinitializer
@large = constant [9 x i32] [i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1]

define i32 @main() {
; CHECK: 6
  %r1 = call i32 @rotate(i32 10000003, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8)
  call void @show(i32 %r1)
; CHECK-NEXT: 123456789
  %r2 = call fastcc i64 @count(i32 10000000)
  call void @show64(i64 %r2)
; CHECK-NEXT: 123
  %r3 = call i32 (i32, ...) @thunk(i32 1, i32 2, double 20.0)
  call void @show(i32 %r3)
; CHECK-NEXT: 9
  %r4 = call i32 @swap([6 x i32] zeroinitializer, ptr byval([9 x i32]) @small, ptr byval([9 x i32]) @large, i1 true)
  call void @show(i32 %r4)
  ret i32 0
}
