; Constrained operations follow the rounding mode, raise their exceptions and no others, and stay where they are.

; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/constrained.c
; RUN: irc-opt -O2 %s | run-on all - %S/Inputs/constrained.c
; RUN: run-on i686 %s %S/Inputs/constrained.c -mcpu=i686 -mattr=-sse
; RUN: run-on mips %s %S/Inputs/constrained.c -mcpu=mips2

; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; CHECK-LABEL: quarters:
; CHECK: divps
; CHECK-LABEL: pair:
; CHECK-NOT: divps
; CHECK: ret

declare i32 @fesetround(i32)
declare i32 @fetestexcept(i32)

; The same quotient twice, on both sides of a change of mode.
define double @gap(double %a, double %b, i32 %mode) strictfp noinline {
  %first = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call i32 @fesetround(i32 %mode) strictfp
  %second = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %r = call double @llvm.experimental.constrained.fsub(double %second, double %first, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

; Nothing uses the quotient, whose operands are constants.
define i32 @flags_of_unused(i32 %wanted) strictfp noinline {
  call double @llvm.experimental.constrained.fdiv(double 1.0, double 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %r = call i32 @fetestexcept(i32 %wanted) strictfp
  ret i32 %r
}

; Only one path uses the quotient.
define double @seldom_used(double %a, double %b, i32 %wanted) strictfp noinline {
  %q = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %uses = icmp eq i32 %wanted, 77
  br i1 %uses, label %yes, label %no
yes:
  ret double %q
no:
  ret double 0.0
}

; A function that only reads the environment is still called twice.
declare i32 @read_flags() nounwind willreturn memory(inaccessiblemem: read)

define i32 @new_flags(double %a, double %b) strictfp noinline {
  %before = call i32 @read_flags()
  call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %after = call i32 @read_flags()
  %r = xor i32 %before, %after
  ret i32 %r
}

define i32 @less(double %a, double %b) strictfp noinline {
  %c = call i1 @llvm.experimental.constrained.fcmp(double %a, double %b, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %r = zext i1 %c to i32
  ret i32 %r
}

define i32 @less_signalling(double %a, double %b) strictfp noinline {
  %c = call i1 @llvm.experimental.constrained.fcmps(double %a, double %b, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %r = zext i1 %c to i32
  ret i32 %r
}

define double @larger(double %a, double %b) strictfp noinline {
  %r = call double @llvm.experimental.constrained.maxnum(double %a, double %b, metadata !"fpexcept.strict") strictfp
  ret double %r
}

define double @root(double %x) strictfp noinline {
  %r = call double @llvm.experimental.constrained.sqrt(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

define double @nearest(double %x) strictfp noinline {
  %r = call double @llvm.experimental.constrained.rint(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

define float @narrow(double %x) strictfp noinline {
  %r = call float @llvm.experimental.constrained.fptrunc(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}

define i32 @to_u32(double %x) strictfp noinline {
  %r = call i32 @llvm.experimental.constrained.fptoui(double %x, metadata !"fpexcept.strict") strictfp
  ret i32 %r
}

define i64 @to_u64(double %x) strictfp noinline {
  %r = call i64 @llvm.experimental.constrained.fptoui(double %x, metadata !"fpexcept.strict") strictfp
  ret i64 %r
}

define i64 @to_i64(double %x) strictfp noinline {
  %r = call i64 @llvm.experimental.constrained.fptosi(double %x, metadata !"fpexcept.strict") strictfp
  ret i64 %r
}

define float @from_u32(i32 %x) strictfp noinline {
  %r = call float @llvm.experimental.constrained.uitofp(i32 %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}

define double @from_u64(i64 %x) strictfp noinline {
  %r = call double @llvm.experimental.constrained.uitofp(i64 %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

define float @from_i64(i64 %x) strictfp noinline {
  %r = call float @llvm.experimental.constrained.sitofp(i64 %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}

; high * 2^64 + low
define double @from_i128(i64 %high, i64 %low) strictfp noinline {
  %h = zext i64 %high to i128
  %l = zext i64 %low to i128
  %raised = shl i128 %h, 64
  %x = or i128 %raised, %l
  %r = call double @llvm.experimental.constrained.sitofp(i128 %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

define void @quarters(ptr %p, ptr %q) strictfp noinline {
  %a = load <4 x float>, ptr %p, align 4
  %b = load <4 x float>, ptr %q, align 4
  %r = call <4 x float> @llvm.experimental.constrained.fdiv(<4 x float> %a, <4 x float> %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store <4 x float> %r, ptr %p, align 4
  ret void
}

; The spare lanes of a register would divide zero by zero.
define void @pair(ptr %p, ptr %q) strictfp noinline {
  %a = load <2 x float>, ptr %p, align 4
  %b = load <2 x float>, ptr %q, align 4
  %r = call <2 x float> @llvm.experimental.constrained.fdiv(<2 x float> %a, <2 x float> %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store <2 x float> %r, ptr %p, align 4
  ret void
}
