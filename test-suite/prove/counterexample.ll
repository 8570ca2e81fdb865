; A counterexample shows the inputs and each value on the path taken. Only one input makes this pair differ.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s --match-full-lines --implicit-check-not=%%unused

; CHECK:      @tgt: wrong: the target returns a value that the source cannot
; CHECK-NEXT: Inputs:
; CHECK-NEXT:   float %x ; -0.0 (0x80000000)
; CHECK-NEXT: Source:
; CHECK-NEXT:   %negative = fcmp olt float %x, 0.000000e+00 ; false
; CHECK-NEXT:   br i1 %negative, label %clamp, label %keep
; CHECK-NEXT:   ret float %x ; -0.0 (0x80000000)
; CHECK-NEXT: Target:
; CHECK-NEXT:   %low = fcmp ole float %x, 0.000000e+00 ; true
; CHECK-NEXT:   %r = select i1 %low, float 0.000000e+00, float %x ; 0.0 (0x00000000)
; CHECK-NEXT:   ret float %r ; 0.0 (0x00000000)

define float @src(float %x) {
  %negative = fcmp olt float %x, 0.0
  br i1 %negative, label %clamp, label %keep
clamp:
  %unused = fneg float %x
  ret float 0.0
keep:
  ret float %x
}

define float @tgt(float %x) {
  %low = fcmp ole float %x, 0.0
  %r = select i1 %low, float 0.0, float %x
  ret float %r
}
