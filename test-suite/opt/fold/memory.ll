; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @bitcast_of_load(
; CHECK-NEXT: %b = load i64, ptr %p, align 8
; CHECK-NEXT: ret i64 %b
define i64 @bitcast_of_load(ptr %p) {
  %a = load double, ptr %p
  %b = bitcast double %a to i64
  ret i64 %b
}

; CHECK-LABEL: @bitcast_of_load.not(
; CHECK-NEXT: %a = load volatile double, ptr %p
; CHECK-NEXT: %b = bitcast double %a to i64
; CHECK-NEXT: ret i64 %b
define i64 @bitcast_of_load.not(ptr %p) {
  %a = load volatile double, ptr %p
  %b = bitcast double %a to i64
  ret i64 %b
}

; CHECK-LABEL: @store_of_bitcast(
; CHECK-NEXT: store i32 %x, ptr %p, align 4
; CHECK-NEXT: ret void
define void @store_of_bitcast(ptr %p, i32 %x) {
  %a = bitcast i32 %x to float
  store float %a, ptr %p
  ret void
}

; CHECK-LABEL: @store_of_bitcast.not(
; CHECK-NEXT: %a = bitcast i32 %x to float
; CHECK-NEXT: store volatile float %a, ptr %p
; CHECK-NEXT: ret void
define void @store_of_bitcast.not(ptr %p, i32 %x) {
  %a = bitcast i32 %x to float
  store volatile float %a, ptr %p
  ret void
}
