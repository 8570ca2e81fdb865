; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare float @llvm.fabs.f32(float)
declare float @llvm.floor.f32(float)
declare float @llvm.sqrt.f32(float)
declare half @llvm.fabs.f16(half)

; CHECK-LABEL: @shrink_arithmetic(
; CHECK-NEXT: %d = fmul half %x, 0xH3800
; CHECK-NEXT: ret half %d
define half @shrink_arithmetic(half %x) {
  %a = fpext half %x to float
  %c = fmul float %a, 0.5
  %d = fptrunc float %c to half
  ret half %d
}

; CHECK-LABEL: @shrink_arithmetic.not(
; CHECK-NEXT: %a = fpext half %x to float
; CHECK-NEXT: %c = fmul float %a, 0x3FB99999A0000000
; CHECK-NEXT: %d = fptrunc float %c to half
; CHECK-NEXT: ret half %d
define half @shrink_arithmetic.not(half %x) {
  %a = fpext half %x to float
  %c = fmul float %a, 0x3FB99999A0000000
  %d = fptrunc float %c to half
  ret half %d
}

; CHECK-LABEL: @shrink_exact_operation(
; CHECK-NEXT: %c = call half @llvm.fabs.f16(half %x)
; CHECK-NEXT: ret half %c
define half @shrink_exact_operation(half %x) {
  %a = fpext half %x to float
  %b = call float @llvm.fabs.f32(float %a)
  %c = fptrunc float %b to half
  ret half %c
}

; CHECK-LABEL: @shrink_exact_operation.not(
; CHECK-NEXT: %b = call float @llvm.floor.f32(float %x)
; CHECK-NEXT: %c = fptrunc float %b to half
; CHECK-NEXT: ret half %c
define half @shrink_exact_operation.not(float %x) {
  %b = call float @llvm.floor.f32(float %x)
  %c = fptrunc float %b to half
  ret half %c
}

; CHECK-LABEL: @exact_operation_of_fpext(
; CHECK-NEXT: %1 = call half @llvm.floor.f16(half %x)
; CHECK-NEXT: %b = fpext half %1 to float
; CHECK-NEXT: ret float %b
define float @exact_operation_of_fpext(half %x) {
  %a = fpext half %x to float
  %b = call float @llvm.floor.f32(float %a)
  ret float %b
}

; CHECK-LABEL: @exact_operation_of_fpext.not(
; CHECK-NEXT: %a = fpext half %x to float
; CHECK-NEXT: %b = call float @llvm.sqrt.f32(float %a)
; CHECK-NEXT: ret float %b
define float @exact_operation_of_fpext.not(half %x) {
  %a = fpext half %x to float
  %b = call float @llvm.sqrt.f32(float %a)
  ret float %b
}

; CHECK-LABEL: @resize_of_exact_conversion(
; CHECK-NEXT: %b = uitofp i24 %x to double
; CHECK-NEXT: ret double %b
define double @resize_of_exact_conversion(i24 %x) {
  %a = uitofp i24 %x to float
  %b = fpext float %a to double
  ret double %b
}

; CHECK-LABEL: @resize_of_exact_conversion.not(
; CHECK-NEXT: %a = uitofp i25 %x to float
; CHECK-NEXT: %b = fpext float %a to double
; CHECK-NEXT: ret double %b
define double @resize_of_exact_conversion.not(i25 %x) {
  %a = uitofp i25 %x to float
  %b = fpext float %a to double
  ret double %b
}

; CHECK-LABEL: @int_through_float(
; CHECK-NEXT: ret i25 %x
define i25 @int_through_float(i25 %x) {
  %a = sitofp i25 %x to float
  %b = fptosi float %a to i25
  ret i25 %b
}

; CHECK-LABEL: @int_through_float.not(
; CHECK-NEXT: %a = sitofp i32 %x to float
; CHECK-NEXT: %b = fptosi float %a to i25
; CHECK-NEXT: ret i25 %b
define i25 @int_through_float.not(i32 %x) {
  %a = sitofp i32 %x to float
  %b = fptosi float %a to i25
  ret i25 %b
}

; CHECK-LABEL: @arithmetic_of_conversions(
; CHECK-NEXT: %c = ashr i8 %x, 4
; CHECK-NEXT: %d = ashr i8 %y, 4
; CHECK-NEXT: %1 = add nsw i8 %c, %d
; CHECK-NEXT: %e = sitofp i8 %1 to half
; CHECK-NEXT: ret half %e
define half @arithmetic_of_conversions(i8 %x, i8 %y) {
  %c = ashr i8 %x, 4
  %d = ashr i8 %y, 4
  %a = sitofp i8 %c to half
  %b = sitofp i8 %d to half
  %e = fadd half %a, %b
  ret half %e
}

; CHECK-LABEL: @arithmetic_of_conversions.not(
; CHECK-NEXT: %c = ashr i8 %x, 4
; CHECK-NEXT: %d = ashr i8 %y, 4
; CHECK-NEXT: %a = sitofp i8 %c to half
; CHECK-NEXT: %b = sitofp i8 %d to half
; CHECK-NEXT: %e = fmul half %a, %b
; CHECK-NEXT: ret half %e
define half @arithmetic_of_conversions.not(i8 %x, i8 %y) {
  %c = ashr i8 %x, 4
  %d = ashr i8 %y, 4
  %a = sitofp i8 %c to half
  %b = sitofp i8 %d to half
  %e = fmul half %a, %b
  ret half %e
}

; CHECK-LABEL: @already_integral(
; CHECK-NEXT: %a = uitofp i8 %x to half
; CHECK-NEXT: ret half %a
define half @already_integral(i8 %x) {
  %a = uitofp i8 %x to half
  %b = call half @llvm.fabs.f16(half %a)
  ret half %b
}

; CHECK-LABEL: @already_integral.not(
; CHECK-NEXT: %a = sitofp i8 %x to half
; CHECK-NEXT: %b = call half @llvm.fabs.f16(half %a)
; CHECK-NEXT: ret half %b
define half @already_integral.not(i8 %x) {
  %a = sitofp i8 %x to half
  %b = call half @llvm.fabs.f16(half %a)
  ret half %b
}
