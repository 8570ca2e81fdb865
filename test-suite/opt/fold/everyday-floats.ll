; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

; CHECK-LABEL: @double_negation(
; CHECK-NEXT: ret float %x
define float @double_negation(float %x) {
  %a = fneg float %x
  %b = fneg float %a
  ret float %b
}

; CHECK-LABEL: @double_negation.not(
; CHECK: ret float %b
define float @double_negation.not(float %x) {
  %a = fsub float 0.0, %x
  %b = fneg float %a
  ret float %b
}

; CHECK-LABEL: @constant_magnitude(
; CHECK-NEXT: ret float 2.5
define float @constant_magnitude() {
  %a = call float @llvm.fabs.f32(float -2.5)
  ret float %a
}

; CHECK-LABEL: @constant_magnitude.not(
; CHECK: ret float %a
define float @constant_magnitude.not(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  ret float %a
}

; CHECK-LABEL: @compare_with_extreme(
; CHECK-NEXT: ret i1 false
define i1 @compare_with_extreme(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %a = fcmp olt float %size, 0.0
  %b = fcmp ogt float %x, 0x7FF0000000000000
  %c = fcmp oeq float %x, 0x7FF8000000000000
  %ab = xor i1 %a, %b
  %abc = xor i1 %ab, %c
  ret i1 %abc
}

; A NaN fails this one.
; CHECK-LABEL: @compare_with_extreme.not(
; CHECK: ret i1 %a
define i1 @compare_with_extreme.not(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %a = fcmp oge float %size, 0.0
  ret i1 %a
}

; CHECK-LABEL: @logic_of_float_compares(
; CHECK-NEXT: %c = fcmp one float %x, %y
; CHECK-NEXT: ret i1 %c
define i1 @logic_of_float_compares(float %x, float %y) {
  %a = fcmp olt float %x, %y
  %b = fcmp olt float %y, %x
  %c = select i1 %a, i1 true, i1 %b
  ret i1 %c
}

; CHECK-LABEL: @logic_of_float_compares.not(
; CHECK: %c = and i1 %a, %b
define i1 @logic_of_float_compares.not(float %x, float %y, float %z) {
  %a = fcmp olt float %x, %y
  %b = fcmp olt float %z, %x
  %c = and i1 %a, %b
  ret i1 %c
}

declare float @llvm.fabs.f32(float)
