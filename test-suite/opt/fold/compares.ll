; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @decided_compare(
; CHECK-NEXT: ret i1 true
define i1 @decided_compare(i8 %x) {
  %a = lshr i8 %x, 4
  %b = icmp ult i8 %a, 16
  ret i1 %b
}

; CHECK-LABEL: @decided_compare.not(
; CHECK-NEXT: %a = lshr i8 %x, 4
; CHECK-NEXT: %b = icmp ult i8 %a, 15
; CHECK-NEXT: ret i1 %b
define i1 @decided_compare.not(i8 %x) {
  %a = lshr i8 %x, 4
  %b = icmp ult i8 %a, 15
  ret i1 %b
}

; CHECK-LABEL: @compare_of_bool(
; CHECK-NEXT: %a = xor i1 %k, true
; CHECK-NEXT: ret i1 %a
define i1 @compare_of_bool(i1 %k) {
  %a = icmp eq i1 %k, false
  ret i1 %a
}

; CHECK-LABEL: @compare_of_bool.not(
; CHECK-NEXT: %a = icmp eq i1 %k, %l
; CHECK-NEXT: ret i1 %a
define i1 @compare_of_bool.not(i1 %k, i1 %l) {
  %a = icmp eq i1 %k, %l
  ret i1 %a
}

; CHECK-LABEL: @plain_bound(
; CHECK-NEXT: %a = icmp slt i8 %x, 0
; CHECK-NEXT: ret i1 %a
define i1 @plain_bound(i8 %x) {
  %a = icmp ugt i8 %x, 127
  ret i1 %a
}

; CHECK-LABEL: @plain_bound.not(
; CHECK-NEXT: %a = icmp ugt i8 %x, 126
; CHECK-NEXT: ret i1 %a
define i1 @plain_bound.not(i8 %x) {
  %a = icmp ugt i8 %x, 126
  ret i1 %a
}

; CHECK-LABEL: @equality_of_invertible(
; CHECK-NEXT: %b = icmp eq i8 %x, 2
; CHECK-NEXT: ret i1 %b
define i1 @equality_of_invertible(i8 %x) {
  %a = add i8 %x, 3
  %b = icmp eq i8 %a, 5
  ret i1 %b
}

; CHECK-LABEL: @equality_of_invertible.not(
; CHECK-NEXT: %a = add i8 %x, 3
; CHECK-NEXT: %b = icmp ult i8 %a, 5
; CHECK-NEXT: ret i1 %b
define i1 @equality_of_invertible.not(i8 %x) {
  %a = add i8 %x, 3
  %b = icmp ult i8 %a, 5
  ret i1 %b
}

; CHECK-LABEL: @sign_of_shift(
; CHECK-NEXT: %b = icmp slt i8 %x, 0
; CHECK-NEXT: ret i1 %b
define i1 @sign_of_shift(i8 %x) {
  %a = lshr i8 %x, 7
  %b = icmp ne i8 %a, 0
  ret i1 %b
}

; CHECK-LABEL: @sign_of_shift.not(
; CHECK-NEXT: %a = lshr i8 %x, 6
; CHECK-NEXT: %b = icmp ne i8 %a, 0
; CHECK-NEXT: ret i1 %b
define i1 @sign_of_shift.not(i8 %x) {
  %a = lshr i8 %x, 6
  %b = icmp ne i8 %a, 0
  ret i1 %b
}

; CHECK-LABEL: @join_compares(
; CHECK-NEXT: %1 = add i8 %x, -5
; CHECK-NEXT: %c = icmp ult i8 %1, 4
; CHECK-NEXT: ret i1 %c
define i1 @join_compares(i8 %x) {
  %a = icmp sgt i8 %x, 4
  %b = icmp slt i8 %x, 9
  %c = and i1 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @join_compares.not(
; CHECK-NEXT: %a = icmp sgt i8 %x, 4
; CHECK-NEXT: %b = icmp slt i32 %y, 9
; CHECK-NEXT: %c = and i1 %a, %b
; CHECK-NEXT: ret i1 %c
define i1 @join_compares.not(i8 %x, i32 %y) {
  %a = icmp sgt i8 %x, 4
  %b = icmp slt i32 %y, 9
  %c = and i1 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @infer_samesign(
; CHECK-NEXT: %a = lshr i8 %x, 1
; CHECK-NEXT: %b = icmp samesign ult i8 %a, 9
; CHECK-NEXT: ret i1 %b
define i1 @infer_samesign(i8 %x) {
  %a = lshr i8 %x, 1
  %b = icmp slt i8 %a, 9
  ret i1 %b
}

; CHECK-LABEL: @infer_samesign.not(
; CHECK-NEXT: %a = ashr i8 %x, 1
; CHECK-NEXT: %b = icmp slt i8 %a, 9
; CHECK-NEXT: ret i1 %b
define i1 @infer_samesign.not(i8 %x) {
  %a = ashr i8 %x, 1
  %b = icmp slt i8 %a, 9
  ret i1 %b
}
