; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK-LABEL: @offset_in_bytes(
; CHECK-NEXT: %b = getelementptr inbounds i8, ptr %p, i64 16
; CHECK-NEXT: ret ptr %b
define ptr @offset_in_bytes(ptr %p) {
  %a = getelementptr inbounds {i32, [4 x i16]}, ptr %p, i64 1, i32 1, i64 2
  %b = getelementptr inbounds i32, ptr %a, i64 -1
  ret ptr %b
}

; CHECK-LABEL: @offset_in_bytes.not(
; CHECK-NEXT: %a = getelementptr i32, ptr %p, i64 %i
; CHECK-NEXT: ret ptr %a
define ptr @offset_in_bytes.not(ptr %p, i64 %i) {
  %a = getelementptr i32, ptr %p, i64 %i
  ret ptr %a
}

; CHECK-LABEL: @order_of_offsets(
; CHECK-NEXT: ret i1 true
define i1 @order_of_offsets(ptr %p) {
  %a = getelementptr inbounds i8, ptr %p, i64 -4
  %b = icmp ult ptr %a, %p
  ret i1 %b
}

; CHECK-LABEL: @order_of_offsets.not(
; CHECK-NEXT: %a = getelementptr i8, ptr %p, i64 -4
; CHECK-NEXT: %b = icmp ult ptr %a, %p
; CHECK-NEXT: ret i1 %b
define i1 @order_of_offsets.not(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 -4
  %b = icmp ult ptr %a, %p
  ret i1 %b
}
