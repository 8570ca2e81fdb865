; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @operator_of_bool(
; CHECK-NEXT: %b = select i1 %k, i32 42, i32 41
; CHECK-NEXT: ret i32 %b
define i32 @operator_of_bool(i1 %k) {
  %a = zext i1 %k to i32
  %b = add i32 %a, 41
  ret i32 %b
}

; CHECK-LABEL: @operator_of_bool.not(
; CHECK-NEXT: %a = zext i1 %k to i32
; CHECK-NEXT: %b = add i32 %a, %x
; CHECK-NEXT: ret i32 %b
define i32 @operator_of_bool.not(i1 %k, i32 %x) {
  %a = zext i1 %k to i32
  %b = add i32 %a, %x
  ret i32 %b
}

; CHECK-LABEL: @mask_by_bool(
; CHECK-NEXT: %b = select i1 %k, i32 -1, i32 %x
; CHECK-NEXT: ret i32 %b
define i32 @mask_by_bool(i1 %k, i32 %x) {
  %a = sext i1 %k to i32
  %b = or i32 %x, %a
  ret i32 %b
}

; CHECK-LABEL: @mask_by_bool.not(
; CHECK-NEXT: %a = zext i1 %k to i32
; CHECK-NEXT: %b = or i32 %x, %a
; CHECK-NEXT: ret i32 %b
define i32 @mask_by_bool.not(i1 %k, i32 %x) {
  %a = zext i1 %k to i32
  %b = or i32 %x, %a
  ret i32 %b
}

; CHECK-LABEL: @blend_by_bool(
; CHECK-NEXT: %c = select i1 %k, i8 %x, i8 %y
; CHECK-NEXT: ret i8 %c
define i8 @blend_by_bool(i1 %k, i8 %x, i8 %y) {
  %a = select i1 %k, i8 %x, i8 0
  %b = select i1 %k, i8 0, i8 %y
  %c = or i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @blend_by_bool.not(
; CHECK-NEXT: %a = select i1 %k, i8 %x, i8 0
; CHECK-NEXT: %b = select i1 %l, i8 0, i8 %y
; CHECK-NEXT: %c = or i8 %a, %b
; CHECK-NEXT: ret i8 %c
define i8 @blend_by_bool.not(i1 %k, i1 %l, i8 %x, i8 %y) {
  %a = select i1 %k, i8 %x, i8 0
  %b = select i1 %l, i8 0, i8 %y
  %c = or i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @sum_of_same_bool(
; CHECK-NEXT: %c = select i1 %k, i8 2, i8 0
; CHECK-NEXT: ret i8 %c
define i8 @sum_of_same_bool(i1 %k) {
  %a = zext i1 %k to i8
  %b = sext i1 %k to i8
  %c = sub i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @sum_of_same_bool.not(
; CHECK-NEXT: %a = zext i1 %k to i8
; CHECK-NEXT: %b = sext i1 %l to i8
; CHECK-NEXT: %c = sub i8 %a, %b
; CHECK-NEXT: ret i8 %c
define i8 @sum_of_same_bool.not(i1 %k, i1 %l) {
  %a = zext i1 %k to i8
  %b = sext i1 %l to i8
  %c = sub i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @arm_is_condition(
; CHECK-NEXT: %b = select i1 %k, i8 -1, i8 %x
; CHECK-NEXT: ret i8 %b
define i8 @arm_is_condition(i1 %k, i8 %x) {
  %a = sext i1 %k to i8
  %b = select i1 %k, i8 %a, i8 %x
  ret i8 %b
}

; CHECK-LABEL: @arm_is_condition.not(
; CHECK-NEXT: %a = sext i1 %l to i8
; CHECK-NEXT: %b = select i1 %k, i8 %a, i8 %x
; CHECK-NEXT: ret i8 %b
define i8 @arm_is_condition.not(i1 %k, i1 %l, i8 %x) {
  %a = sext i1 %l to i8
  %b = select i1 %k, i8 %a, i8 %x
  ret i8 %b
}

; CHECK-LABEL: @compare_of_two_bools(
; CHECK-NEXT: %1 = or i1 %k, %l
; CHECK-NEXT: %c = xor i1 %1, true
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_two_bools(i1 %k, i1 %l) {
  %a = zext i1 %k to i8
  %b = sext i1 %l to i8
  %c = icmp eq i8 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_two_bools.not(
; CHECK-NEXT: %1 = zext i1 %k to i2
; CHECK-NEXT: %c = icmp eq i2 %1, %x
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_two_bools.not(i1 %k, i2 %x) {
  %a = zext i1 %k to i8
  %b = sext i2 %x to i8
  %c = icmp eq i8 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @division_by_bool(
; CHECK-NEXT: ret i8 %x
define i8 @division_by_bool(i1 %k, i8 %x) {
  %a = zext i1 %k to i8
  %b = udiv i8 %x, %a
  ret i8 %b
}

; CHECK-LABEL: @division_by_bool.not(
; CHECK-NEXT: %a = zext i2 %y to i8
; CHECK-NEXT: %b = udiv i8 %x, %a
; CHECK-NEXT: ret i8 %b
define i8 @division_by_bool.not(i2 %y, i8 %x) {
  %a = zext i2 %y to i8
  %b = udiv i8 %x, %a
  ret i8 %b
}

; CHECK-LABEL: @conditional_negation(
; CHECK-NEXT: %1 = sub i8 0, %x
; CHECK-NEXT: %c = select i1 %k, i8 %1, i8 %x
; CHECK-NEXT: ret i8 %c
define i8 @conditional_negation(i1 %k, i8 %x) {
  %a = sext i1 %k to i8
  %b = xor i8 %x, %a
  %c = sub i8 %b, %a
  ret i8 %c
}

; CHECK-LABEL: @conditional_negation.not(
; CHECK-NEXT: %a = zext i1 %k to i8
; CHECK-NEXT: %b = xor i8 %x, %a
; CHECK-NEXT: %c = sub i8 %b, %a
; CHECK-NEXT: ret i8 %c
define i8 @conditional_negation.not(i1 %k, i8 %x) {
  %a = zext i1 %k to i8
  %b = xor i8 %x, %a
  %c = sub i8 %b, %a
  ret i8 %c
}
