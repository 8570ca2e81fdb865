; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @constant_on_right(
; CHECK-NEXT: %a = icmp ugt i8 %x, 5
; CHECK-NEXT: ret i1 %a
define i1 @constant_on_right(i8 %x) {
  %a = icmp ult i8 5, %x
  ret i1 %a
}

; CHECK-LABEL: @constant_on_right.not(
; CHECK-NEXT: %a = udiv i8 5, %x
; CHECK-NEXT: ret i8 %a
define i8 @constant_on_right.not(i8 %x) {
  %a = udiv i8 5, %x
  ret i8 %a
}

; CHECK-LABEL: @subtract_constant(
; CHECK-NEXT: %a = add i8 %x, -128
; CHECK-NEXT: ret i8 %a
define i8 @subtract_constant(i8 %x) {
  %a = sub nsw i8 %x, -128
  ret i8 %a
}

; CHECK-LABEL: @subtract_constant.not(
; CHECK-NEXT: %a = sub nsw i8 5, %x
; CHECK-NEXT: ret i8 %a
define i8 @subtract_constant.not(i8 %x) {
  %a = sub nsw i8 5, %x
  ret i8 %a
}

; CHECK-LABEL: @join_constants(
; CHECK-NEXT: %b = add i8 %x, -56
; CHECK-NEXT: ret i8 %b
define i8 @join_constants(i8 %x) {
  %a = add nsw i8 %x, 100
  %b = add nsw i8 %a, 100
  ret i8 %b
}

; CHECK-LABEL: @join_constants.not(
; CHECK-NEXT: %a = add nsw i8 %x, 100
; CHECK-NEXT: %b = xor i8 %a, 100
; CHECK-NEXT: ret i8 %b
define i8 @join_constants.not(i8 %x) {
  %a = add nsw i8 %x, 100
  %b = xor i8 %a, 100
  ret i8 %b
}

; CHECK-LABEL: @join_shifts(
; CHECK-NEXT: %b = ashr i8 %x, 7
; CHECK-NEXT: ret i8 %b
define i8 @join_shifts(i8 %x) {
  %a = ashr i8 %x, 5
  %b = ashr i8 %a, 5
  ret i8 %b
}

; CHECK-LABEL: @join_shifts.not(
; CHECK-NEXT: %a = ashr i8 %x, 5
; CHECK-NEXT: %b = lshr i8 %a, 5
; CHECK-NEXT: ret i8 %b
define i8 @join_shifts.not(i8 %x) {
  %a = ashr i8 %x, 5
  %b = lshr i8 %a, 5
  ret i8 %b
}

; CHECK-LABEL: @shift_there_and_back(
; CHECK-NEXT: %b = and i8 %x, 31
; CHECK-NEXT: ret i8 %b
define i8 @shift_there_and_back(i8 %x) {
  %a = shl i8 %x, 3
  %b = lshr i8 %a, 3
  ret i8 %b
}

; CHECK-LABEL: @shift_there_and_back.not(
; CHECK-NEXT: %a = shl i8 %x, 3
; CHECK-NEXT: %b = ashr i8 %a, 3
; CHECK-NEXT: ret i8 %b
define i8 @shift_there_and_back.not(i8 %x) {
  %a = shl i8 %x, 3
  %b = ashr i8 %a, 3
  ret i8 %b
}

; CHECK-LABEL: @negated_operand(
; CHECK-NEXT: %b = sub i8 %x, %y
; CHECK-NEXT: ret i8 %b
define i8 @negated_operand(i8 %x, i8 %y) {
  %a = sub i8 0, %y
  %b = add i8 %x, %a
  ret i8 %b
}

; CHECK-LABEL: @negated_operand.not(
; CHECK-NEXT: %a = sub i8 1, %y
; CHECK-NEXT: %b = add i8 %x, %a
; CHECK-NEXT: ret i8 %b
define i8 @negated_operand.not(i8 %x, i8 %y) {
  %a = sub i8 1, %y
  %b = add i8 %x, %a
  ret i8 %b
}

; CHECK-LABEL: @negation_by_subtraction(
; CHECK-NEXT: %a = fneg float %x
; CHECK-NEXT: ret float %a
define float @negation_by_subtraction(float %x) {
  %a = fsub float -0.0, %x
  ret float %a
}

; CHECK-LABEL: @negation_by_subtraction.not(
; CHECK-NEXT: %a = fsub float 0.000000e+00, %x
; CHECK-NEXT: ret float %a
define float @negation_by_subtraction.not(float %x) {
  %a = fsub float 0.0, %x
  ret float %a
}

; CHECK-LABEL: @double_negation(
; CHECK-NEXT: ret float %x
define float @double_negation(float %x) {
  %a = fneg float %x
  %b = fneg float %a
  ret float %b
}

; CHECK-LABEL: @double_negation.not(
; CHECK-NEXT: %a = fsub float 0.000000e+00, %x
; CHECK-NEXT: %b = fneg float %a
; CHECK-NEXT: ret float %b
define float @double_negation.not(float %x) {
  %a = fsub float 0.0, %x
  %b = fneg float %a
  ret float %b
}

; CHECK-LABEL: @select_on_negation(
; CHECK-NEXT: %b = select i1 %k, i8 %y, i8 %x
; CHECK-NEXT: ret i8 %b
define i8 @select_on_negation(i1 %k, i8 %x, i8 %y) {
  %a = xor i1 %k, true
  %b = select i1 %a, i8 %x, i8 %y
  ret i8 %b
}

; CHECK-LABEL: @select_on_negation.not(
; CHECK-NEXT: %a = xor i1 %k, %l
; CHECK-NEXT: %b = select i1 %a, i8 %x, i8 %y
; CHECK-NEXT: ret i8 %b
define i8 @select_on_negation.not(i1 %k, i1 %l, i8 %x, i8 %y) {
  %a = xor i1 %k, %l
  %b = select i1 %a, i8 %x, i8 %y
  ret i8 %b
}

; CHECK-LABEL: @negated_compare(
; CHECK-NEXT: %b = fcmp uge float %x, %y
; CHECK-NEXT: ret i1 %b
define i1 @negated_compare(float %x, float %y) {
  %a = fcmp olt float %x, %y
  %b = xor i1 %a, true
  ret i1 %b
}

; CHECK-LABEL: @negated_compare.not(
; CHECK-NEXT: %a = fcmp olt float %x, %y
; CHECK-NEXT: %b = xor i1 %a, %k
; CHECK-NEXT: ret i1 %b
define i1 @negated_compare.not(float %x, float %y, i1 %k) {
  %a = fcmp olt float %x, %y
  %b = xor i1 %a, %k
  ret i1 %b
}

; CHECK-LABEL: @unsigned_operation(
; CHECK-NEXT: %a = and i8 %x, 127
; CHECK-NEXT: %b = udiv i8 %a, 3
; CHECK-NEXT: ret i8 %b
define i8 @unsigned_operation(i8 %x) {
  %a = and i8 %x, 127
  %b = sdiv i8 %a, 3
  ret i8 %b
}

; CHECK-LABEL: @unsigned_operation.not(
; CHECK-NEXT: %a = and i8 %x, 127
; CHECK-NEXT: %b = sdiv i8 %a, -3
; CHECK-NEXT: ret i8 %b
define i8 @unsigned_operation.not(i8 %x) {
  %a = and i8 %x, 127
  %b = sdiv i8 %a, -3
  ret i8 %b
}

; CHECK-LABEL: @power_of_two_division(
; CHECK-NEXT: %a = lshr i8 %x, 3
; CHECK-NEXT: ret i8 %a
define i8 @power_of_two_division(i8 %x) {
  %a = udiv i8 %x, 8
  ret i8 %a
}

; CHECK-LABEL: @power_of_two_division.not(
; CHECK-NEXT: %a = sdiv i8 %x, 8
; CHECK-NEXT: ret i8 %a
define i8 @power_of_two_division.not(i8 %x) {
  %a = sdiv i8 %x, 8
  ret i8 %a
}

; CHECK-LABEL: @power_of_two_product(
; CHECK-NEXT: %a = shl i8 %x, 7
; CHECK-NEXT: ret i8 %a
define i8 @power_of_two_product(i8 %x) {
  %a = mul nsw i8 %x, -128
  ret i8 %a
}

; CHECK-LABEL: @power_of_two_product.not(
; CHECK-NEXT: %a = mul nsw i8 %x, -64
; CHECK-NEXT: ret i8 %a
define i8 @power_of_two_product.not(i8 %x) {
  %a = mul nsw i8 %x, -64
  ret i8 %a
}

; CHECK-LABEL: @join_masks(
; CHECK-NEXT: %c = and i8 %x, 15
; CHECK-NEXT: ret i8 %c
define i8 @join_masks(i8 %x) {
  %a = and i8 %x, 3
  %b = and i8 %x, 12
  %c = add i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @join_masks.not(
; CHECK-NEXT: %a = and i8 %x, 3
; CHECK-NEXT: %b = and i8 %x, 6
; CHECK-NEXT: %c = add i8 %a, %b
; CHECK-NEXT: ret i8 %c
define i8 @join_masks.not(i8 %x) {
  %a = and i8 %x, 3
  %b = and i8 %x, 6
  %c = add i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @select_as_min_max(
; CHECK-NEXT: %b = call i8 @llvm.smin.i8(i8 %x, i8 9)
; CHECK-NEXT: ret i8 %b
define i8 @select_as_min_max(i8 %x) {
  %a = icmp slt i8 %x, 10
  %b = select i1 %a, i8 %x, i8 9
  ret i8 %b
}

; CHECK-LABEL: @select_as_min_max.not(
; CHECK-NEXT: %a = icmp slt i8 %x, 10
; CHECK-NEXT: %b = select i1 %a, i8 %x, i8 8
; CHECK-NEXT: ret i8 %b
define i8 @select_as_min_max.not(i8 %x) {
  %a = icmp slt i8 %x, 10
  %b = select i1 %a, i8 %x, i8 8
  ret i8 %b
}

; CHECK-LABEL: @lossless_shift_pair(
; CHECK-NEXT: %a = zext i8 %x to i16
; CHECK-NEXT: %c = shl i16 %a, 5
; CHECK-NEXT: ret i16 %c
define i16 @lossless_shift_pair(i8 %x) {
  %a = zext i8 %x to i16
  %b = shl i16 %a, 8
  %c = lshr i16 %b, 3
  ret i16 %c
}

; CHECK-LABEL: @lossless_shift_pair.not(
; CHECK-NEXT: %a = zext i8 %x to i16
; CHECK-NEXT: %b = shl i16 %a, 9
; CHECK-NEXT: %c = lshr i16 %b, 3
; CHECK-NEXT: ret i16 %c
define i16 @lossless_shift_pair.not(i8 %x) {
  %a = zext i8 %x to i16
  %b = shl i16 %a, 9
  %c = lshr i16 %b, 3
  ret i16 %c
}
