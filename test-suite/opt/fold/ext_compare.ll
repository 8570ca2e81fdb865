; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @ext_of_sign_test(
; CHECK-NEXT: %b = ashr i32 %x, 31
; CHECK-NEXT: ret i32 %b
define i32 @ext_of_sign_test(i32 %x) {
  %a = icmp slt i32 %x, 0
  %b = sext i1 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @ext_of_sign_test.not(
; CHECK-NEXT: %a = icmp slt i32 %x, 1
; CHECK-NEXT: %b = sext i1 %a to i32
; CHECK-NEXT: ret i32 %b
define i32 @ext_of_sign_test.not(i32 %x) {
  %a = icmp slt i32 %x, 1
  %b = sext i1 %a to i32
  ret i32 %b
}

; CHECK-LABEL: @ext_of_bit_test(
; CHECK-NEXT: %a = and i32 %x, 8
; CHECK-NEXT: %1 = lshr i32 %a, 3
; CHECK-NEXT: %c = xor i32 %1, 1
; CHECK-NEXT: ret i32 %c
define i32 @ext_of_bit_test(i32 %x) {
  %a = and i32 %x, 8
  %b = icmp eq i32 %a, 0
  %c = zext i1 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @ext_of_bit_test.not(
; CHECK-NEXT: %a = and i32 %x, 12
; CHECK-NEXT: %b = icmp eq i32 %a, 0
; CHECK-NEXT: %c = zext i1 %b to i32
; CHECK-NEXT: ret i32 %c
define i32 @ext_of_bit_test.not(i32 %x) {
  %a = and i32 %x, 12
  %b = icmp eq i32 %a, 0
  %c = zext i1 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @ext_of_masked_test(
; CHECK-NEXT: %1 = lshr i32 %x, %n
; CHECK-NEXT: %d = and i32 %1, 1
; CHECK-NEXT: ret i32 %d
define i32 @ext_of_masked_test(i32 %x, i32 %n) {
  %a = shl i32 1, %n
  %b = and i32 %x, %a
  %c = icmp ne i32 %b, 0
  %d = zext i1 %c to i32
  ret i32 %d
}

; CHECK-LABEL: @ext_of_masked_test.not(
; CHECK-NEXT: %a = shl i32 3, %n
; CHECK-NEXT: %b = and i32 %x, %a
; CHECK-NEXT: %c = icmp ne i32 %b, 0
; CHECK-NEXT: %d = zext i1 %c to i32
; CHECK-NEXT: ret i32 %d
define i32 @ext_of_masked_test.not(i32 %x, i32 %n) {
  %a = shl i32 3, %n
  %b = and i32 %x, %a
  %c = icmp ne i32 %b, 0
  %d = zext i1 %c to i32
  ret i32 %d
}
