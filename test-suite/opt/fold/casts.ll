; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @no_op_cast(
; CHECK-NEXT: ret i32 %x
define i32 @no_op_cast(i32 %x) {
  %a = bitcast i32 %x to i32
  ret i32 %a
}

; CHECK-LABEL: @no_op_cast.not(
; CHECK-NEXT: %a = bitcast i32 %x to float
; CHECK-NEXT: ret float %a
define float @no_op_cast.not(i32 %x) {
  %a = bitcast i32 %x to float
  ret float %a
}

; CHECK-LABEL: @cancelling_casts(
; CHECK-NEXT: ret float %x
define float @cancelling_casts(float %x) {
  %a = fpext float %x to double
  %b = fptrunc double %a to float
  ret float %b
}

; CHECK-LABEL: @cancelling_casts.not(
; CHECK-NEXT: %a = fptrunc float %x to half
; CHECK-NEXT: %b = fpext half %a to float
; CHECK-NEXT: ret float %b
define float @cancelling_casts.not(float %x) {
  %a = fptrunc float %x to half
  %b = fpext half %a to float
  ret float %b
}

; CHECK-LABEL: @cast_pair(
; CHECK-NEXT: %b = zext i8 %x to i32
; CHECK-NEXT: ret i32 %b
define i32 @cast_pair(i8 %x) {
  %a = zext i8 %x to i16
  %b = zext nneg i16 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @cast_pair.not(
; CHECK-NEXT: %a = fptrunc double %x to float
; CHECK-NEXT: %b = fptrunc float %a to half
; CHECK-NEXT: ret half %b
define half @cast_pair.not(double %x) {
  %a = fptrunc double %x to float
  %b = fptrunc float %a to half
  ret half %b
}

; CHECK-LABEL: @sext_of_non_negative(
; CHECK-NEXT: %a = lshr i8 %x, 1
; CHECK-NEXT: %b = zext nneg i8 %a to i32
; CHECK-NEXT: ret i32 %b
define i32 @sext_of_non_negative(i8 %x) {
  %a = lshr i8 %x, 1
  %b = sext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @sext_of_non_negative.not(
; CHECK-NEXT: %a = ashr i8 %x, 1
; CHECK-NEXT: %b = sext i8 %a to i32
; CHECK-NEXT: ret i32 %b
define i32 @sext_of_non_negative.not(i8 %x) {
  %a = ashr i8 %x, 1
  %b = sext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @infer_nneg(
; CHECK-NEXT: %a = lshr i8 %x, 1
; CHECK-NEXT: %b = uitofp nneg i8 %a to float
; CHECK-NEXT: ret float %b
define float @infer_nneg(i8 %x) {
  %a = lshr i8 %x, 1
  %b = uitofp i8 %a to float
  ret float %b
}

; CHECK-LABEL: @infer_nneg.not(
; CHECK-NEXT: %a = ashr i8 %x, 1
; CHECK-NEXT: %b = uitofp i8 %a to float
; CHECK-NEXT: ret float %b
define float @infer_nneg.not(i8 %x) {
  %a = ashr i8 %x, 1
  %b = uitofp i8 %a to float
  ret float %b
}

; CHECK-LABEL: @infer_trunc_flags(
; CHECK-NEXT: %a = lshr i32 %x, 24
; CHECK-NEXT: %b = trunc nuw i32 %a to i8
; CHECK-NEXT: ret i8 %b
define i8 @infer_trunc_flags(i32 %x) {
  %a = lshr i32 %x, 24
  %b = trunc i32 %a to i8
  ret i8 %b
}

; CHECK-LABEL: @infer_trunc_flags.not(
; CHECK-NEXT: %a = lshr i32 %x, 23
; CHECK-NEXT: %b = trunc i32 %a to i8
; CHECK-NEXT: ret i8 %b
define i8 @infer_trunc_flags.not(i32 %x) {
  %a = lshr i32 %x, 23
  %b = trunc i32 %a to i8
  ret i8 %b
}
