; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @range_of_ext(
; CHECK-NEXT: %1 = add i8 %x, -48
; CHECK-NEXT: %c = icmp ult i8 %1, 10
; CHECK-NEXT: ret i1 %c
define i1 @range_of_ext(i8 %x) {
  %a = zext i8 %x to i32
  %b = add i32 %a, -48
  %c = icmp ult i32 %b, 10
  ret i1 %c
}

; CHECK-LABEL: @range_of_ext.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = add i32 %a, -48
; CHECK-NEXT: %c = icmp ult i32 %b, %y
; CHECK-NEXT: ret i1 %c
define i1 @range_of_ext.not(i8 %x, i32 %y) {
  %a = zext i8 %x to i32
  %b = add i32 %a, -48
  %c = icmp ult i32 %b, %y
  ret i1 %c
}

; CHECK-LABEL: @compare_of_exts(
; CHECK-NEXT: %c = icmp ult i8 %x, %y
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_exts(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = icmp slt i32 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_exts.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = sext i8 %y to i32
; CHECK-NEXT: %c = icmp slt i32 %a, %b
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_exts.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %c = icmp slt i32 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_lossless_truncs(
; CHECK-NEXT: %c = icmp slt i32 %x, %y
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_lossless_truncs(i32 %x, i32 %y) {
  %a = trunc nsw i32 %x to i8
  %b = trunc nsw i32 %y to i8
  %c = icmp slt i8 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_lossless_truncs.not(
; CHECK-NEXT: %a = trunc nuw i32 %x to i8
; CHECK-NEXT: %b = trunc nuw i32 %y to i8
; CHECK-NEXT: %c = icmp slt i8 %a, %b
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_lossless_truncs.not(i32 %x, i32 %y) {
  %a = trunc nuw i32 %x to i8
  %b = trunc nuw i32 %y to i8
  %c = icmp slt i8 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_narrowed(
; CHECK-NEXT: %1 = select i1 %k, i8 %x, i8 -56
; CHECK-NEXT: %d = icmp ult i8 %1, %y
; CHECK-NEXT: ret i1 %d
define i1 @compare_narrowed(i8 %x, i8 %y, i1 %k) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = select i1 %k, i32 %a, i32 200
  %d = icmp slt i32 %c, %b
  ret i1 %d
}

; CHECK-LABEL: @compare_narrowed.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = select i1 %k, i32 %a, i32 300
; CHECK-NEXT: %d = icmp samesign ult i32 %c, %b
; CHECK-NEXT: ret i1 %d
define i1 @compare_narrowed.not(i8 %x, i8 %y, i1 %k) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = select i1 %k, i32 %a, i32 300
  %d = icmp slt i32 %c, %b
  ret i1 %d
}

; CHECK-LABEL: @sign_of_trunc(
; CHECK-NEXT: %1 = and i32 %x, 128
; CHECK-NEXT: %b = icmp ne i32 %1, 0
; CHECK-NEXT: ret i1 %b
define i1 @sign_of_trunc(i32 %x) {
  %a = trunc i32 %x to i8
  %b = icmp slt i8 %a, 0
  ret i1 %b
}

; CHECK-LABEL: @sign_of_trunc.not(
; CHECK-NEXT: %a = trunc i32 %x to i8
; CHECK-NEXT: %b = icmp slt i8 %a, 1
; CHECK-NEXT: ret i1 %b
define i1 @sign_of_trunc.not(i32 %x) {
  %a = trunc i32 %x to i8
  %b = icmp slt i8 %a, 1
  ret i1 %b
}

; CHECK-LABEL: @compare_of_trunc(
; CHECK-NEXT: %1 = and i32 %x, 255
; CHECK-NEXT: %b = icmp ult i32 %1, 10
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_trunc(i32 %x) {
  %a = trunc i32 %x to i8
  %b = icmp ult i8 %a, 10
  ret i1 %b
}

; CHECK-LABEL: @compare_of_trunc.not(
; CHECK-NEXT: %a = trunc i32 %x to i8
; CHECK-NEXT: %b = icmp slt i8 %a, 10
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_trunc.not(i32 %x) {
  %a = trunc i32 %x to i8
  %b = icmp slt i8 %a, 10
  ret i1 %b
}

; CHECK-LABEL: @carry_of_widened_sum(
; CHECK-NEXT: %1 = xor i8 %y, -1
; CHECK-NEXT: %d = icmp ugt i8 %x, %1
; CHECK-NEXT: ret i1 %d
define i1 @carry_of_widened_sum(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = add i32 %a, %b
  %d = icmp ugt i32 %c, 255
  ret i1 %d
}

; CHECK-LABEL: @carry_of_widened_sum.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = add i32 %a, %b
; CHECK-NEXT: %d = icmp ugt i32 %c, 256
; CHECK-NEXT: ret i1 %d
define i1 @carry_of_widened_sum.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = add i32 %a, %b
  %d = icmp ugt i32 %c, 256
  ret i1 %d
}

; CHECK-LABEL: @sign_of_difference(
; CHECK-NEXT: %d = icmp ult i8 %x, %y
; CHECK-NEXT: ret i1 %d
define i1 @sign_of_difference(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = sub i32 %a, %b
  %d = icmp slt i32 %c, 0
  ret i1 %d
}

; CHECK-LABEL: @sign_of_difference.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = sub i32 %a, %b
; CHECK-NEXT: %d = icmp slt i32 %c, 2
; CHECK-NEXT: ret i1 %d
define i1 @sign_of_difference.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = sub i32 %a, %b
  %d = icmp slt i32 %c, 2
  ret i1 %d
}

; CHECK-LABEL: @compare_of_scaled_ext(
; CHECK-NEXT: %c = icmp ult i8 %x, 11
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_scaled_ext(i8 %x) {
  %a = zext i8 %x to i16
  %b = shl i16 %a, 3
  %c = icmp ult i16 %b, 81
  ret i1 %c
}

; CHECK-LABEL: @compare_of_scaled_ext.not(
; CHECK-NEXT: %a = zext i8 %x to i16
; CHECK-NEXT: %b = shl i16 %a, 9
; CHECK-NEXT: %c = icmp ult i16 %b, 81
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_scaled_ext.not(i8 %x) {
  %a = zext i8 %x to i16
  %b = shl i16 %a, 9
  %c = icmp ult i16 %b, 81
  ret i1 %c
}

; CHECK-LABEL: @switch_on_ext(
; CHECK-NEXT: switch i8 %x, label %other [
; CHECK-NEXT: i8 -56, label %hit
; CHECK-NEXT: ]
; CHECK: hit:
; CHECK-NEXT: ret i8 1
; CHECK: other:
; CHECK-NEXT: ret i8 0
define i8 @switch_on_ext(i8 %x) {
  %a = zext i8 %x to i32
  switch i32 %a, label %other [ i32 200, label %hit ]
hit:
  ret i8 1
other:
  ret i8 0
}

; CHECK-LABEL: @switch_on_ext.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: switch i32 %a, label %other [
; CHECK-NEXT: i32 200, label %hit
; CHECK-NEXT: ]
; CHECK: hit:
; CHECK-NEXT: ret i8 1
; CHECK: other:
; CHECK-NEXT: ret i8 0
define i8 @switch_on_ext.not(i8 %x) {
  %a = sext i8 %x to i32
  switch i32 %a, label %other [ i32 200, label %hit ]
hit:
  ret i8 1
other:
  ret i8 0
}
