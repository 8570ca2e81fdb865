; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare void @use(i8)

; CHECK-LABEL: @ext_of_lossless_trunc(
; CHECK-NEXT: ret i32 %x
define i32 @ext_of_lossless_trunc(i32 %x) {
  %a = trunc nsw i32 %x to i8
  %b = sext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @ext_of_lossless_trunc.not(
; CHECK-NEXT: %1 = shl i32 %x, 24
; CHECK-NEXT: %b = ashr i32 %1, 24
; CHECK-NEXT: ret i32 %b
define i32 @ext_of_lossless_trunc.not(i32 %x) {
  %a = trunc nuw i32 %x to i8
  %b = sext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @zext_of_trunc(
; CHECK-NEXT: %b = and i32 %x, 255
; CHECK-NEXT: ret i32 %b
define i32 @zext_of_trunc(i32 %x) {
  %a = trunc i32 %x to i8
  %b = zext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @zext_of_trunc.not(
; CHECK-NEXT: %1 = shl i32 %x, 24
; CHECK-NEXT: %b = ashr i32 %1, 24
; CHECK-NEXT: ret i32 %b
define i32 @zext_of_trunc.not(i32 %x) {
  %a = trunc i32 %x to i8
  %b = sext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @sext_of_top_bits(
; CHECK-NEXT: %c = ashr i32 %x, 24
; CHECK-NEXT: ret i32 %c
define i32 @sext_of_top_bits(i32 %x) {
  %a = lshr i32 %x, 24
  %b = trunc i32 %a to i8
  %c = sext i8 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @sext_of_top_bits.not(
; CHECK-NEXT: %a = lshr i32 %x, 23
; CHECK-NEXT: %1 = shl i32 %a, 24
; CHECK-NEXT: %c = ashr i32 %1, 24
; CHECK-NEXT: ret i32 %c
define i32 @sext_of_top_bits.not(i32 %x) {
  %a = lshr i32 %x, 23
  %b = trunc i32 %a to i8
  %c = sext i8 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @sext_of_trunc(
; CHECK-NEXT: %1 = shl i32 %x, 24
; CHECK-NEXT: %b = ashr i32 %1, 24
; CHECK-NEXT: ret i32 %b
define i32 @sext_of_trunc(i32 %x) {
  %a = trunc i32 %x to i8
  %b = sext i8 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @sext_of_trunc.not(
; CHECK-NEXT: %a = trunc i32 %x to i8
; CHECK-NEXT: %b = sext i8 %a to i32
; CHECK-NEXT: call void @use(i8 %a)
; CHECK-NEXT: ret i32 %b
define i32 @sext_of_trunc.not(i32 %x) {
  %a = trunc i32 %x to i8
  %b = sext i8 %a to i32
  call void @use(i8 %a)
  ret i32 %b
}

; CHECK-LABEL: @ext_of_expression(
; CHECK-NEXT: %1 = shl i32 %x, 2
; CHECK-NEXT: %2 = add i32 %1, %y
; CHECK-NEXT: %e = and i32 %2, 255
; CHECK-NEXT: ret i32 %e
define i32 @ext_of_expression(i32 %x, i32 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i32 %y to i8
  %c = shl i8 %a, 2
  %d = add i8 %c, %b
  %e = zext i8 %d to i32
  ret i32 %e
}

; CHECK-LABEL: @ext_of_expression.not(
; CHECK-NEXT: %a = trunc i32 %x to i8
; CHECK-NEXT: %b = trunc i32 %y to i8
; CHECK-NEXT: %c = shl i8 %a, 2
; CHECK-NEXT: %d = udiv i8 %c, %b
; CHECK-NEXT: %e = zext i8 %d to i32
; CHECK-NEXT: ret i32 %e
define i32 @ext_of_expression.not(i32 %x, i32 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i32 %y to i8
  %c = shl i8 %a, 2
  %d = udiv i8 %c, %b
  %e = zext i8 %d to i32
  ret i32 %e
}

; CHECK-LABEL: @ext_of_exact_operator(
; CHECK-NEXT: %1 = sext i8 %x to i64
; CHECK-NEXT: %c = mul nsw i64 %1, 300
; CHECK-NEXT: ret i64 %c
define i64 @ext_of_exact_operator(i8 %x) {
  %a = sext i8 %x to i16
  %b = mul nsw i16 %a, 300
  %c = sext i16 %b to i64
  ret i64 %c
}

; CHECK-LABEL: @ext_of_exact_operator.not(
; CHECK-NEXT: %a = sext i8 %x to i16
; CHECK-NEXT: %b = mul i16 %a, 300
; CHECK-NEXT: %c = sext i16 %b to i64
; CHECK-NEXT: ret i64 %c
define i64 @ext_of_exact_operator.not(i8 %x) {
  %a = sext i8 %x to i16
  %b = mul i16 %a, 300
  %c = sext i16 %b to i64
  ret i64 %c
}

; CHECK-LABEL: @offset_of_extended_offset(
; CHECK-NEXT: %1 = sext i32 %x to i64
; CHECK-NEXT: %c = add i64 %1, 5
; CHECK-NEXT: ret i64 %c
define i64 @offset_of_extended_offset(i32 %x) {
  %a = add nsw i32 %x, 1
  %b = sext i32 %a to i64
  %c = add i64 %b, 4
  ret i64 %c
}

; CHECK-LABEL: @offset_of_extended_offset.not(
; CHECK-NEXT: %a = add i32 %x, 1
; CHECK-NEXT: %b = sext i32 %a to i64
; CHECK-NEXT: %c = add i64 %b, 4
; CHECK-NEXT: ret i64 %c
define i64 @offset_of_extended_offset.not(i32 %x) {
  %a = add i32 %x, 1
  %b = sext i32 %a to i64
  %c = add i64 %b, 4
  ret i64 %c
}
