; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare i32 @llvm.ctlz.i32(i32, i1)

; CHECK-LABEL: @trunc_of_shifted_ext(
; CHECK-NEXT: %c = ashr i8 %x, 7
; CHECK-NEXT: ret i8 %c
define i8 @trunc_of_shifted_ext(i8 %x) {
  %a = sext i8 %x to i32
  %b = lshr i32 %a, 10
  %c = trunc i32 %b to i8
  ret i8 %c
}

; CHECK-LABEL: @trunc_of_shifted_ext.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: %b = lshr i32 %a, 25
; CHECK-NEXT: %c = trunc nuw nsw i32 %b to i8
; CHECK-NEXT: ret i8 %c
define i8 @trunc_of_shifted_ext.not(i8 %x) {
  %a = sext i8 %x to i32
  %b = lshr i32 %a, 25
  %c = trunc i32 %b to i8
  ret i8 %c
}

; CHECK-LABEL: @trunc_of_expression(
; CHECK-NEXT: %1 = mul i8 %x, %y
; CHECK-NEXT: %e = xor i8 %1, 7
; CHECK-NEXT: ret i8 %e
define i8 @trunc_of_expression(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = mul i32 %a, %b
  %d = xor i32 %c, 7
  %e = trunc i32 %d to i8
  ret i8 %e
}

; CHECK-LABEL: @trunc_of_expression.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = mul i32 %a, %b
; CHECK-NEXT: %d = lshr i32 %c, 7
; CHECK-NEXT: %e = trunc i32 %d to i8
; CHECK-NEXT: ret i8 %e
define i8 @trunc_of_expression.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = mul i32 %a, %b
  %d = lshr i32 %c, 7
  %e = trunc i32 %d to i8
  ret i8 %e
}

; CHECK-LABEL: @trunc_of_shifted_trunc(
; CHECK-NEXT: %1 = lshr i64 %x, 24
; CHECK-NEXT: %c = trunc i64 %1 to i8
; CHECK-NEXT: ret i8 %c
define i8 @trunc_of_shifted_trunc(i64 %x) {
  %a = trunc i64 %x to i32
  %b = lshr i32 %a, 24
  %c = trunc i32 %b to i8
  ret i8 %c
}

; CHECK-LABEL: @trunc_of_shifted_trunc.not(
; CHECK-NEXT: %a = trunc i64 %x to i32
; CHECK-NEXT: %b = lshr i32 %a, 25
; CHECK-NEXT: %c = trunc nuw nsw i32 %b to i8
; CHECK-NEXT: ret i8 %c
define i8 @trunc_of_shifted_trunc.not(i64 %x) {
  %a = trunc i64 %x to i32
  %b = lshr i32 %a, 25
  %c = trunc i32 %b to i8
  ret i8 %c
}

; CHECK-LABEL: @trunc_of_bit_count(
; CHECK-NEXT: %1 = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
; CHECK-NEXT: %c = add i8 %1, 24
; CHECK-NEXT: ret i8 %c
define i8 @trunc_of_bit_count(i8 %x) {
  %a = zext i8 %x to i32
  %b = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  %c = trunc i32 %b to i8
  ret i8 %c
}

; CHECK-LABEL: @trunc_of_bit_count.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: %b = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
; CHECK-NEXT: %c = trunc nuw nsw i32 %b to i8
; CHECK-NEXT: ret i8 %c
define i8 @trunc_of_bit_count.not(i8 %x) {
  %a = sext i8 %x to i32
  %b = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  %c = trunc i32 %b to i8
  ret i8 %c
}

; CHECK-LABEL: @trunc_to_bool(
; CHECK-NEXT: %1 = and i8 %x, 8
; CHECK-NEXT: %b = icmp ne i8 %1, 0
; CHECK-NEXT: ret i1 %b
define i1 @trunc_to_bool(i8 %x) {
  %a = lshr i8 %x, 3
  %b = trunc i8 %a to i1
  ret i1 %b
}

; CHECK-LABEL: @trunc_to_bool.not(
; CHECK-NEXT: %a = lshr i8 %x, 3
; CHECK-NEXT: %b = trunc i8 %a to i2
; CHECK-NEXT: ret i2 %b
define i2 @trunc_to_bool.not(i8 %x) {
  %a = lshr i8 %x, 3
  %b = trunc i8 %a to i2
  ret i2 %b
}

; CHECK-LABEL: @trunc_of_operator(
; CHECK-NEXT: %1 = trunc i32 %x to i8
; CHECK-NEXT: %b = add i8 %1, 44
; CHECK-NEXT: ret i8 %b
define i8 @trunc_of_operator(i32 %x) {
  %a = add nsw i32 %x, 300
  %b = trunc i32 %a to i8
  ret i8 %b
}

; CHECK-LABEL: @trunc_of_operator.not(
; CHECK-NEXT: %a = udiv i32 %x, 300
; CHECK-NEXT: %b = trunc i32 %a to i8
; CHECK-NEXT: ret i8 %b
define i8 @trunc_of_operator.not(i32 %x) {
  %a = udiv i32 %x, 300
  %b = trunc i32 %a to i8
  ret i8 %b
}

; CHECK-LABEL: @operator_of_truncs(
; CHECK-NEXT: %1 = xor i32 %x, %y
; CHECK-NEXT: %c = trunc i32 %1 to i8
; CHECK-NEXT: ret i8 %c
define i8 @operator_of_truncs(i32 %x, i32 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i32 %y to i8
  %c = xor i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @operator_of_truncs.not(
; CHECK-NEXT: %a = trunc i32 %x to i8
; CHECK-NEXT: %b = trunc i32 %y to i8
; CHECK-NEXT: %c = udiv i8 %a, %b
; CHECK-NEXT: ret i8 %c
define i8 @operator_of_truncs.not(i32 %x, i32 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i32 %y to i8
  %c = udiv i8 %a, %b
  ret i8 %c
}
