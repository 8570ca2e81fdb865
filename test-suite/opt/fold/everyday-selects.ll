; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK-LABEL: @select_of_bits(
; CHECK-NEXT: %1 = icmp uge i8 %x, %y
; CHECK-NEXT: %a = zext i1 %1 to i8
; CHECK-NEXT: ret i8 %a
define i8 @select_of_bits(i8 %x, i8 %y) {
  %c = icmp ult i8 %x, %y
  %a = select i1 %c, i8 0, i8 1
  ret i8 %a
}

; CHECK-LABEL: @select_of_bits.not(
; CHECK-NEXT: %a = select i1 %c, i8 2, i8 1
; CHECK-NEXT: ret i8 %a
define i8 @select_of_bits.not(i1 %c) {
  %a = select i1 %c, i8 2, i8 1
  ret i8 %a
}

; CHECK-LABEL: @negated_logic(
; CHECK-NEXT: %1 = icmp ne i8 %x, 4
; CHECK-NEXT: %a = select i1 %1, i1 %d, i1 false
; CHECK-NEXT: ret i1 %a
define i1 @negated_logic(i8 %x, i1 %d) {
  %c = icmp eq i8 %x, 4
  %a = select i1 %c, i1 false, i1 %d
  ret i1 %a
}

; CHECK-LABEL: @negated_logic.not(
; CHECK-NEXT: %c = icmp eq i8 %x, 4
; CHECK-NEXT: %a = select i1 %c, i1 true, i1 %d
; CHECK-NEXT: ret i1 %a
define i1 @negated_logic.not(i8 %x, i1 %d) {
  %c = icmp eq i8 %x, 4
  %a = select i1 %c, i1 true, i1 %d
  ret i1 %a
}

; CHECK-LABEL: @select_of_equals(
; CHECK-NEXT: ret i8 %y
define i8 @select_of_equals(i8 %x, i8 %y) {
  %c = icmp ne i8 %x, %y
  %a = select i1 %c, i8 %y, i8 %x
  ret i8 %a
}

; CHECK-LABEL: @select_of_equals.not(
; CHECK-NEXT: %c = icmp ne ptr %x, %y
; CHECK-NEXT: %a = select i1 %c, ptr %y, ptr %x
; CHECK-NEXT: ret ptr %a
define ptr @select_of_equals.not(ptr %x, ptr %y) {
  %c = icmp ne ptr %x, %y
  %a = select i1 %c, ptr %y, ptr %x
  ret ptr %a
}

; CHECK-LABEL: @nested_select(
; CHECK-NEXT: %b = select i1 %c, i8 %z, i8 %y
; CHECK-NEXT: ret i8 %b
define i8 @nested_select(i1 %c, i8 %x, i8 %y, i8 %z) {
  %a = select i1 %c, i8 %x, i8 %y
  %b = select i1 %c, i8 %z, i8 %a
  ret i8 %b
}

; CHECK-LABEL: @nested_select.not(
; CHECK-NEXT: %a = select i1 %d, i8 %x, i8 %y
; CHECK-NEXT: %b = select i1 %c, i8 %z, i8 %a
; CHECK-NEXT: ret i8 %b
define i8 @nested_select.not(i1 %c, i1 %d, i8 %x, i8 %y, i8 %z) {
  %a = select i1 %d, i8 %x, i8 %y
  %b = select i1 %c, i8 %z, i8 %a
  ret i8 %b
}

; CHECK-LABEL: @conditional_step(
; CHECK-NEXT: %1 = zext i1 %c to i8
; CHECK-NEXT: %b = sub i8 %x, %1
; CHECK-NEXT: ret i8 %b
define i8 @conditional_step(i1 %c, i8 noundef %x) {
  %a = add i8 %x, -1
  %b = select i1 %c, i8 %a, i8 %x
  ret i8 %b
}

; CHECK-LABEL: @conditional_step.not(
; CHECK-NEXT: %a = add i8 %x, 2
; CHECK-NEXT: %b = select i1 %c, i8 %a, i8 %x
; CHECK-NEXT: ret i8 %b
define i8 @conditional_step.not(i1 %c, i8 %x) {
  %a = add i8 %x, 2
  %b = select i1 %c, i8 %a, i8 %x
  ret i8 %b
}

; CHECK-LABEL: @absolute_value(
; CHECK-NEXT: %b = call i8 @llvm.abs.i8(i8 %x, i1 true)
; CHECK-NEXT: ret i8 %b
define i8 @absolute_value(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = sub nsw i8 0, %x
  %b = select i1 %c, i8 %a, i8 %x
  ret i8 %b
}

; CHECK-LABEL: @absolute_value.not(
; CHECK-NEXT: %c = icmp slt i8 %x, 0
; CHECK-NEXT: %a = sub nsw i8 0, %x
; CHECK-NEXT: %b = select i1 %c, i8 %x, i8 %a
; CHECK-NEXT: ret i8 %b
define i8 @absolute_value.not(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = sub nsw i8 0, %x
  %b = select i1 %c, i8 %x, i8 %a
  ret i8 %b
}
