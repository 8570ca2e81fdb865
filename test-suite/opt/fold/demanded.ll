; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @ignored_bits(
; CHECK-NEXT: %1 = zext i8 %x to i32
; CHECK-NEXT: %c = shl i32 %1, 25
; CHECK-NEXT: ret i32 %c
define i32 @ignored_bits(i8 %x) {
  %a = and i8 %x, 127
  %b = zext nneg i8 %a to i32
  %c = shl i32 %b, 25
  ret i32 %c
}

; CHECK-LABEL: @ignored_bits.not(
; CHECK-NEXT: %a = and i8 %x, 127
; CHECK-NEXT: %b = zext nneg i8 %a to i32
; CHECK-NEXT: %c = shl i32 %b, 24
; CHECK-NEXT: ret i32 %c
define i32 @ignored_bits.not(i8 %x) {
  %a = and i8 %x, 127
  %b = zext nneg i8 %a to i32
  %c = shl i32 %b, 24
  ret i32 %c
}
