; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare double @llvm.fabs.f64(double)

; CHECK-LABEL: @constant_predicate(
; CHECK-NEXT: ret i1 true
define i1 @constant_predicate(float %x) {
  %a = fcmp true float %x, %x
  ret i1 %a
}

; CHECK-LABEL: @constant_predicate.not(
; CHECK-NEXT: %a = fcmp oeq float %x, %x
; CHECK-NEXT: ret i1 %a
define i1 @constant_predicate.not(float %x) {
  %a = fcmp oeq float %x, %x
  ret i1 %a
}

; CHECK-LABEL: @compare_of_fpexts(
; CHECK-NEXT: %b = fcmp olt float %x, 5.000000e-01
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_fpexts(float %x) {
  %a = fpext float %x to double
  %b = fcmp olt double %a, 0.5
  ret i1 %b
}

; CHECK-LABEL: @compare_of_fpexts.not(
; CHECK-NEXT: %b = fcmp olt float %x, 0x3FB99999A0000000
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_fpexts.not(float %x) {
  %a = fpext float %x to double
  %b = fcmp olt double %a, 0.1
  ret i1 %b
}

; CHECK-LABEL: @compare_fpext_with_inexact(
; CHECK-NEXT: %b = fcmp olt float %x, 0x3FB99999A0000000
; CHECK-NEXT: ret i1 %b
define i1 @compare_fpext_with_inexact(float %x) {
  %a = fpext float %x to double
  %b = fcmp ole double %a, 0.1
  ret i1 %b
}

; CHECK-LABEL: @compare_fpext_with_inexact.not(
; CHECK-NEXT: %a = fpext float %x to double
; CHECK-NEXT: %b = fcmp ole double %a, %y
; CHECK-NEXT: ret i1 %b
define i1 @compare_fpext_with_inexact.not(float %x, double %y) {
  %a = fpext float %x to double
  %b = fcmp ole double %a, %y
  ret i1 %b
}

; CHECK-LABEL: @compare_of_magnitude(
; CHECK-NEXT: %1 = call float @llvm.fabs.f32(float %x)
; CHECK-NEXT: %c = fcmp olt float %1, 5.000000e-01
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_magnitude(float %x) {
  %a = fpext float %x to double
  %b = call double @llvm.fabs.f64(double %a)
  %c = fcmp olt double %b, 0.5
  ret i1 %c
}

; CHECK-LABEL: @compare_of_magnitude.not(
; CHECK-NEXT: %a = fpext float %x to double
; CHECK-NEXT: %b = call double @llvm.fabs.f64(double %a)
; CHECK-NEXT: %c = fcmp olt double %b, 1.000000e-01
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_magnitude.not(float %x) {
  %a = fpext float %x to double
  %b = call double @llvm.fabs.f64(double %a)
  %c = fcmp olt double %b, 0.1
  ret i1 %c
}

; CHECK-LABEL: @compare_conversion_with_constant(
; CHECK-NEXT: %1 = add i32 %x, -16777216
; CHECK-NEXT: %b = icmp ult i32 %1, 2
; CHECK-NEXT: ret i1 %b
define i1 @compare_conversion_with_constant(i32 %x) {
  %a = sitofp i32 %x to float
  %b = fcmp oeq float %a, 16777216.0
  ret i1 %b
}

; CHECK-LABEL: @compare_conversion_with_constant.not(
; CHECK-NEXT: %a = sitofp i32 %x to float
; CHECK-NEXT: %b = fcmp oeq float %a, %y
; CHECK-NEXT: ret i1 %b
define i1 @compare_conversion_with_constant.not(i32 %x, float %y) {
  %a = sitofp i32 %x to float
  %b = fcmp oeq float %a, %y
  ret i1 %b
}

; CHECK-LABEL: @compare_of_conversions(
; CHECK-NEXT: %c = icmp slt i8 %x, %y
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_conversions(i8 %x, i8 %y) {
  %a = sitofp i8 %x to half
  %b = sitofp i8 %y to half
  %c = fcmp ult half %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_conversions.not(
; CHECK-NEXT: %a = sitofp i16 %x to half
; CHECK-NEXT: %b = sitofp i16 %y to half
; CHECK-NEXT: %c = fcmp ult half %a, %b
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_conversions.not(i16 %x, i16 %y) {
  %a = sitofp i16 %x to half
  %b = sitofp i16 %y to half
  %c = fcmp ult half %a, %b
  ret i1 %c
}

; CHECK-LABEL: @bits_of_conversion(
; CHECK-NEXT: %c = icmp slt i16 %x, 0
; CHECK-NEXT: ret i1 %c
define i1 @bits_of_conversion(i16 %x) {
  %a = sitofp i16 %x to half
  %b = bitcast half %a to i16
  %c = icmp slt i16 %b, 0
  ret i1 %c
}

; CHECK-LABEL: @bits_of_conversion.not(
; CHECK-NEXT: %a = sitofp i16 %x to half
; CHECK-NEXT: %b = bitcast half %a to i16
; CHECK-NEXT: %c = icmp slt i16 %b, 2
; CHECK-NEXT: ret i1 %c
define i1 @bits_of_conversion.not(i16 %x) {
  %a = sitofp i16 %x to half
  %b = bitcast half %a to i16
  %c = icmp slt i16 %b, 2
  ret i1 %c
}
