; The rounding mode and the whole environment are those that the C library sees.

; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/float-environment.c
; RUN: irc-opt -O2 %s | run-on all - %S/Inputs/float-environment.c
; RUN: run-on mipsel %s %S/Inputs/float-environment.c -mcpu=mips1

; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; CHECK-LABEL: set_mode:
; CHECK: fldcw
; CHECK: ldmxcsr

; RUN: not irc-llc -march=mips -mattr=+soft-float %s -o - 2>&1 | irc-filecheck %s --check-prefix=SOFT
; SOFT: cannot compile this use of `llvm.set.rounding` for this target

declare i32 @llvm.flt.rounds()

; The mode before, times ten, plus the mode after.
define i32 @set_mode(i32 %mode) strictfp {
  %before = call i32 @llvm.flt.rounds()
  call void @llvm.set.rounding(i32 %mode)
  %after = call i32 @llvm.get.rounding()
  %tens = mul i32 %before, 10
  %both = add i32 %tens, %after
  ret i32 %both
}

define void @keeping_environment(ptr %disturb) strictfp {
  %saved = call i256 @llvm.get.fpenv.i256()
  call void %disturb() strictfp
  call void @llvm.set.fpenv.i256(i256 %saved)
  ret void
}

define void @keeping_modes(ptr %disturb) strictfp {
  %saved = call i64 @llvm.get.fpmode.i64()
  call void %disturb() strictfp
  call void @llvm.set.fpmode.i64(i64 %saved)
  ret void
}

define void @reset_environment() strictfp {
  call void @llvm.reset.fpenv()
  ret void
}

define void @reset_modes() strictfp {
  call void @llvm.reset.fpmode()
  ret void
}
