; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK-LABEL: @gathered_constants(
; CHECK-NEXT: %1 = sub i8 %x, %y
; CHECK-NEXT: %c = add i8 %1, -2
; CHECK-NEXT: ret i8 %c
define i8 @gathered_constants(i8 %x, i8 %y) {
  %a = add i8 %x, 3
  %b = add i8 %y, 5
  %c = sub i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @gathered_constants.not(
; CHECK-NEXT: %a = add i8 %x, 3
; CHECK-NEXT: %b = sub i8 %a, %y
; CHECK-NEXT: ret i8 %b
define i8 @gathered_constants.not(i8 %x, i8 %y) {
  %a = add i8 %x, 3
  %b = sub i8 %a, %y
  ret i8 %b
}

; CHECK-LABEL: @subtracted_from_constant(
; CHECK-NEXT: %b = sub i8 7, %x
; CHECK-NEXT: ret i8 %b
define i8 @subtracted_from_constant(i8 %x) {
  %a = add i8 %x, 3
  %b = sub i8 10, %a
  ret i8 %b
}

; CHECK-LABEL: @subtracted_from_constant.not(
; CHECK-NEXT: %a = xor i8 %x, 3
; CHECK-NEXT: %b = sub i8 10, %a
; CHECK-NEXT: ret i8 %b
define i8 @subtracted_from_constant.not(i8 %x) {
  %a = xor i8 %x, 3
  %b = sub i8 10, %a
  ret i8 %b
}

; CHECK-LABEL: @cancelled_terms(
; CHECK-NEXT: %c = sub i8 %y, %z
; CHECK-NEXT: ret i8 %c
define i8 @cancelled_terms(i8 %x, i8 %y, i8 %z) {
  %a = add i8 %x, %y
  %b = add i8 %z, %x
  %c = sub i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @cancelled_terms.not(
; CHECK-NEXT: %a = sub i8 %x, %y
; CHECK-NEXT: %b = sub i8 %z, %x
; CHECK-NEXT: %c = sub i8 %a, %b
; CHECK-NEXT: ret i8 %c
define i8 @cancelled_terms.not(i8 %x, i8 %y, i8 %z) {
  %a = sub i8 %x, %y
  %b = sub i8 %z, %x
  %c = sub i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @joined_multiples(
; CHECK-NEXT: %b = mul i8 %x, 5
; CHECK-NEXT: ret i8 %b
define i8 @joined_multiples(i8 %x) {
  %a = mul i8 %x, 6
  %b = sub i8 %a, %x
  ret i8 %b
}

; CHECK-LABEL: @joined_multiples.not(
; CHECK-NEXT: %a = mul i8 %x, 6
; CHECK-NEXT: %b = sub i8 %a, %y
; CHECK-NEXT: ret i8 %b
define i8 @joined_multiples.not(i8 %x, i8 %y) {
  %a = mul i8 %x, 6
  %b = sub i8 %a, %y
  ret i8 %b
}

; CHECK-LABEL: @scaled_multiple(
; CHECK-NEXT: %b = mul i8 %x, 12
; CHECK-NEXT: ret i8 %b
define i8 @scaled_multiple(i8 %x) {
  %a = mul i8 %x, 3
  %b = shl i8 %a, 2
  ret i8 %b
}

; CHECK-LABEL: @scaled_multiple.not(
; CHECK-NEXT: %a = mul i8 %x, 3
; CHECK-NEXT: %b = lshr i8 %a, 2
; CHECK-NEXT: ret i8 %b
define i8 @scaled_multiple.not(i8 %x) {
  %a = mul i8 %x, 3
  %b = lshr i8 %a, 2
  ret i8 %b
}

; CHECK-LABEL: @undone_scaling(
; CHECK-NEXT: ret i8 %x
define i8 @undone_scaling(i8 %x) {
  %a = mul nsw i8 %x, 12
  %b = sdiv i8 %a, 12
  ret i8 %b
}

; CHECK-LABEL: @undone_scaling.not(
; CHECK-NEXT: %a = mul nuw i8 %x, 12
; CHECK-NEXT: %b = sdiv i8 %a, 12
; CHECK-NEXT: ret i8 %b
define i8 @undone_scaling.not(i8 %x) {
  %a = mul nuw i8 %x, 12
  %b = sdiv i8 %a, 12
  ret i8 %b
}

; CHECK-LABEL: @exact_division(
; CHECK-NEXT: %a = ashr exact i8 %x, 3
; CHECK-NEXT: ret i8 %a
define i8 @exact_division(i8 %x) {
  %a = sdiv exact i8 %x, 8
  ret i8 %a
}

; CHECK-LABEL: @exact_division.not(
; CHECK-NEXT: %a = sdiv i8 %x, 8
; CHECK-NEXT: ret i8 %a
define i8 @exact_division.not(i8 %x) {
  %a = sdiv i8 %x, 8
  ret i8 %a
}

; CHECK-LABEL: @division_by_shift(
; CHECK-NEXT: %b = lshr i8 %x, %n
; CHECK-NEXT: ret i8 %b
define i8 @division_by_shift(i8 %x, i8 %n) {
  %a = shl i8 1, %n
  %b = udiv i8 %x, %a
  ret i8 %b
}

; CHECK-LABEL: @division_by_shift.not(
; CHECK-NEXT: %a = shl i8 3, %n
; CHECK-NEXT: %b = udiv i8 %x, %a
; CHECK-NEXT: ret i8 %b
define i8 @division_by_shift.not(i8 %x, i8 %n) {
  %a = shl i8 3, %n
  %b = udiv i8 %x, %a
  ret i8 %b
}

; CHECK-LABEL: @neutral_float(
; CHECK-NEXT: ret float %x
define float @neutral_float(float %x) {
  %a = fadd float %x, -0.0
  ret float %a
}

; CHECK-LABEL: @neutral_float.not(
; CHECK-NEXT: %a = fadd float %x, 0.000000e+00
; CHECK-NEXT: ret float %a
define float @neutral_float.not(float %x) {
  %a = fadd float %x, 0.0
  ret float %a
}

; CHECK-LABEL: @exact_reciprocal(
; CHECK-NEXT: %a = fmul float %x, 2.500000e-01
; CHECK-NEXT: ret float %a
define float @exact_reciprocal(float %x) {
  %a = fdiv float %x, 4.0
  ret float %a
}

; CHECK-LABEL: @exact_reciprocal.not(
; CHECK-NEXT: %a = fdiv float %x, 3.000000e+00
; CHECK-NEXT: ret float %a
define float @exact_reciprocal.not(float %x) {
  %a = fdiv float %x, 3.0
  ret float %a
}
