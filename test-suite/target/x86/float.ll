; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: run-on i686,x86-64 %s %S/Inputs/float.c -- -msse2 -mfpmath=sse | irc-filecheck %s --check-prefix=OUT
; OUT: {{[1-9][0-9]*}} checks, 0 wrong

; CHECK-LABEL: scaled:
; CHECK: mulsd {{.*}}(%rip), %xmm0
; CHECK: .rodata.cst8
; I686-LABEL: scaled:
; I686: mulsd {{.*}}@GOTOFF(%e
; I686: fldl
define double @scaled(double %a, double %b) nounwind {
  %product = fmul double %a, 0.1
  %r = fsub double %product, %b
  ret double %r
}

; CHECK-LABEL: smaller:
; CHECK: minss %xmm1, %xmm0
; CHECK-NEXT: ret
define float @smaller(float %a, float %b) nounwind {
  %is = fcmp olt float %a, %b
  %r = select i1 %is, float %a, float %b
  ret float %r
}

; CHECK-LABEL: not_below:
; CHECK: maxsd
define double @not_below(double %a, double %b) nounwind {
  %is = fcmp uge double %a, %b
  %r = select i1 %is, double %a, double %b
  ret double %r
}

; CHECK-LABEL: blended:
; CHECK-NOT: j
; CHECK: andnps
define double @blended(double %a, double %b) nounwind {
  %is = fcmp ole double %a, %b
  %negated = fneg double %a
  %size = call double @llvm.fabs.f64(double %b)
  %r = select i1 %is, double %negated, double %size
  ret double %r
}

; CHECK-LABEL: equal_branch:
; CHECK: ucomisd
; CHECK-NEXT: jne
; CHECK-NEXT: j{{n?}}p
define i32 @equal_branch(double %a, double %b) nounwind {
  %is = fcmp oeq double %a, %b
  br i1 %is, label %yes, label %no
yes:
  ret i32 3
no:
  ret i32 8
}

define i32 @equal_select(float %a, float %b) nounwind {
  %is = fcmp oeq float %a, %b
  %r = select i1 %is, i32 3, i32 8
  ret i32 %r
}

define i32 @unequal(float %a, float %b) nounwind {
  %is = fcmp une float %a, %b
  %r = zext i1 %is to i32
  ret i32 %r
}

; CHECK-LABEL: from_integer:
; CHECK: xorps %xmm0, %xmm0
; CHECK-NEXT: cvtsi2sdl %edi, %xmm0
define double @from_integer(i32 %a, i32 %b) nounwind {
  %r = sitofp i32 %a to double
  ret double %r
}

define i64 @round_trip(i64 %a, i64 %b) nounwind {
  %real = sitofp i64 %a to double
  %part = fmul double %real, 0.75
  %r = fptosi double %part to i64
  ret i64 %r
}

define x86_fp80 @extended(x86_fp80 %a, x86_fp80 %b) nounwind {
  %difference = fsub x86_fp80 %a, %b
  %r = fdiv x86_fp80 %difference, %b
  ret x86_fp80 %r
}

define i32 @extended_less(x86_fp80 %a, x86_fp80 %b) nounwind {
  %is = fcmp olt x86_fp80 %a, %b
  %r = zext i1 %is to i32
  ret i32 %r
}
