; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @neutral_operand(
; CHECK-NEXT: ret i8 %x
define i8 @neutral_operand(i8 %x) {
  %a = and i8 %x, -1
  ret i8 %a
}

; CHECK-LABEL: @neutral_operand.not(
; CHECK-NEXT: %a = and i8 %x, 127
; CHECK-NEXT: ret i8 %a
define i8 @neutral_operand.not(i8 %x) {
  %a = and i8 %x, 127
  ret i8 %a
}

; CHECK-LABEL: @absorbing_operand(
; CHECK-NEXT: ret i8 -1
define i8 @absorbing_operand(i8 %x) {
  %a = or i8 %x, -1
  ret i8 %a
}

; CHECK-LABEL: @absorbing_operand.not(
; CHECK-NEXT: %a = or i8 %x, 127
; CHECK-NEXT: ret i8 %a
define i8 @absorbing_operand.not(i8 %x) {
  %a = or i8 %x, 127
  ret i8 %a
}

; CHECK-LABEL: @undefined_operand(
; CHECK-NEXT: ret i8 poison
define i8 @undefined_operand(i8 %x) {
  %a = shl i8 %x, 8
  ret i8 %a
}

; CHECK-LABEL: @undefined_operand.not(
; CHECK-NEXT: %a = shl i8 %x, 7
; CHECK-NEXT: ret i8 %a
define i8 @undefined_operand.not(i8 %x) {
  %a = shl i8 %x, 7
  ret i8 %a
}

; CHECK-LABEL: @same_operands(
; CHECK-NEXT: ret i8 0
define i8 @same_operands(i8 %x) {
  %a = xor i8 %x, -1
  %b = and i8 %a, %x
  ret i8 %b
}

; CHECK-LABEL: @same_operands.not(
; CHECK-NEXT: %a = xor i8 %x, -1
; CHECK-NEXT: %b = and i8 %a, %y
; CHECK-NEXT: ret i8 %b
define i8 @same_operands.not(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = and i8 %a, %y
  ret i8 %b
}

; CHECK-LABEL: @undone_operation(
; CHECK-NEXT: ret i8 %x
define i8 @undone_operation(i8 %x, i8 %y) {
  %a = sub i8 %x, %y
  %b = add i8 %a, %y
  ret i8 %b
}

; CHECK-LABEL: @undone_operation.not(
; CHECK-NEXT: %a = sub i8 %x, %y
; CHECK-NEXT: %b = add i8 %a, %x
; CHECK-NEXT: ret i8 %b
define i8 @undone_operation.not(i8 %x, i8 %y) {
  %a = sub i8 %x, %y
  %b = add i8 %a, %x
  ret i8 %b
}

; CHECK-LABEL: @absorbed_logic(
; CHECK-NEXT: ret i8 %x
define i8 @absorbed_logic(i8 %x, i8 %y) {
  %a = or i8 %x, %y
  %b = and i8 %a, %x
  ret i8 %b
}

; CHECK-LABEL: @absorbed_logic.not(
; CHECK-NEXT: %a = xor i8 %x, %y
; CHECK-NEXT: %b = and i8 %a, %x
; CHECK-NEXT: ret i8 %b
define i8 @absorbed_logic.not(i8 %x, i8 %y) {
  %a = xor i8 %x, %y
  %b = and i8 %a, %x
  ret i8 %b
}

; CHECK-LABEL: @undone_shift(
; CHECK-NEXT: ret i8 %x
define i8 @undone_shift(i8 %x, i8 %n) {
  %a = shl nuw i8 %x, %n
  %b = lshr i8 %a, %n
  ret i8 %b
}

; CHECK-LABEL: @undone_shift.not(
; CHECK-NEXT: %a = shl nsw i8 %x, %n
; CHECK-NEXT: %b = lshr i8 %a, %n
; CHECK-NEXT: ret i8 %b
define i8 @undone_shift.not(i8 %x, i8 %n) {
  %a = shl nsw i8 %x, %n
  %b = lshr i8 %a, %n
  ret i8 %b
}

; CHECK-LABEL: @decided_by_bits(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: ret i32 %a
define i32 @decided_by_bits(i8 %x) {
  %a = zext i8 %x to i32
  %b = and i32 %a, 255
  ret i32 %b
}

; CHECK-LABEL: @decided_by_bits.not(
; CHECK-NEXT: %b = zext i8 %x to i32
; CHECK-NEXT: ret i32 %b
define i32 @decided_by_bits.not(i8 %x) {
  %a = sext i8 %x to i32
  %b = and i32 %a, 255
  ret i32 %b
}

; CHECK-LABEL: @decided_select(
; CHECK-NEXT: ret i1 %k
define i1 @decided_select(i1 %k) {
  %a = select i1 %k, i1 true, i1 false
  ret i1 %a
}

; CHECK-LABEL: @decided_select.not(
; CHECK-NEXT: %a = select i1 %k, i1 false, i1 true
; CHECK-NEXT: ret i1 %a
define i1 @decided_select.not(i1 %k) {
  %a = select i1 %k, i1 false, i1 true
  ret i1 %a
}

; CHECK-LABEL: @decided_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: ret i8 %x
define i8 @decided_phi(i1 %k, i8 %x) {
entry:
  br i1 %k, label %then, label %join
then:
  br label %join
join:
  %a = phi i8 [ %x, %entry ], [ %x, %then ]
  ret i8 %a
}

; CHECK-LABEL: @decided_phi.not(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %a = phi i8 [ %x, %entry ], [ %y, %then ]
; CHECK-NEXT: ret i8 %a
define i8 @decided_phi.not(i1 %k, i8 %x, i8 %y) {
entry:
  br i1 %k, label %then, label %join
then:
  br label %join
join:
  %a = phi i8 [ %x, %entry ], [ %y, %then ]
  ret i8 %a
}

; CHECK-LABEL: @needless_freeze(
; CHECK-NEXT: ret i8 %x
define i8 @needless_freeze(i8 noundef %x) {
  %a = freeze i8 %x
  ret i8 %a
}

; CHECK-LABEL: @needless_freeze.not(
; CHECK-NEXT: %a = freeze i8 %x
; CHECK-NEXT: ret i8 %a
define i8 @needless_freeze.not(i8 %x) {
  %a = freeze i8 %x
  ret i8 %a
}

; CHECK-LABEL: @extract_of_insert_value(
; CHECK-NEXT: ret i8 %y
define i8 @extract_of_insert_value({ i8, i8 } %x, i8 %y) {
  %a = insertvalue { i8, i8 } %x, i8 %y, 1
  %b = extractvalue { i8, i8 } %a, 1
  ret i8 %b
}

; CHECK-LABEL: @extract_of_insert_value.not(
; CHECK-NEXT: %a = insertvalue { i8, i8 } %x, i8 %y, 1
; CHECK-NEXT: %b = extractvalue { i8, i8 } %a, 0
; CHECK-NEXT: ret i8 %b
define i8 @extract_of_insert_value.not({ i8, i8 } %x, i8 %y) {
  %a = insertvalue { i8, i8 } %x, i8 %y, 1
  %b = extractvalue { i8, i8 } %a, 0
  ret i8 %b
}
