; Library calls and irc's own routines pass by the program's local globals of the same names.
; REQUIRES: all-targets, spim
; RUN: run-on all %s | irc-filecheck %s
; RUN: run-spim %s | irc-filecheck %s
; CHECK: library 2 3 1 0 7, own 10 20 30 40 50

@format = private constant [44 x i8] c"library %d %d %d %d %d, own %d %d %d %d %d\0A\00"
@real = global double 2.5
@quad = global fp128 0xL00000000000000004000C00000000000
@size = global i32 4

declare i32 @printf(ptr, ...)

define private i32 @floor() noinline { ret i32 10 }
define internal i32 @ceil() noinline { ret i32 20 }
define private i32 @"\01fmod"() noinline { ret i32 30 }
@memset = internal global i32 40
@__irc_packtf = internal global i32 20
@__irc_addtf3 = internal global i32 10
@__irc_print = internal global i32 20
@__irc_finish = internal global i32 0

define i32 @main() {
  %real = load volatile double, ptr @real
  %floor = call double @llvm.floor.f64(double %real)
  %ceil = call double @llvm.ceil.f64(double %real)
  %rest = frem double %real, 1.5
  %a = fptosi double %floor to i32
  %b = fptosi double %ceil to i32
  %c = fptosi double %rest to i32
  %slot = alloca i32
  store i32 -1, ptr %slot
  %size = load volatile i32, ptr @size
  call void @llvm.memset.p0.i32(ptr %slot, i8 0, i32 %size, i1 false)
  %d = load i32, ptr %slot
  %quad = load volatile fp128, ptr @quad
  %twice = fadd fp128 %quad, %quad
  %e = fptosi fp128 %twice to i32

  %f = call i32 @floor()
  %g = call i32 @ceil()
  %h = call i32 @"\01fmod"()
  %i = load volatile i32, ptr @memset
  %pack = load volatile i32, ptr @__irc_packtf
  %add = load volatile i32, ptr @__irc_addtf3
  %print = load volatile i32, ptr @__irc_print
  %two = add i32 %pack, %add
  %j = add i32 %two, %print
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i, i32 %j)
  %status = load volatile i32, ptr @__irc_finish
  ret i32 %status
}
