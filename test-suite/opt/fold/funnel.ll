; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @narrow_funnel_shift(
; CHECK-NEXT: %1 = trunc i32 %n to i8
; CHECK-NEXT: %2 = and i8 %1, 7
; CHECK-NEXT: %g = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 %2)
; CHECK-NEXT: ret i8 %g
define i8 @narrow_funnel_shift(i8 %x, i32 %n) {
  %a = and i32 %n, 7
  %b = zext i8 %x to i32
  %c = shl i32 %b, %a
  %d = sub i32 8, %a
  %e = lshr i32 %b, %d
  %f = or i32 %e, %c
  %g = trunc i32 %f to i8
  ret i8 %g
}

; CHECK-LABEL: @narrow_funnel_shift.not(
; CHECK-NEXT: %a = and i32 %n, 7
; CHECK-NEXT: %b = sext i8 %x to i32
; CHECK-NEXT: %c = shl i32 %b, %a
; CHECK-NEXT: %d = sub i32 8, %a
; CHECK-NEXT: %e = lshr i32 %b, %d
; CHECK-NEXT: %f = or i32 %e, %c
; CHECK-NEXT: %g = trunc i32 %f to i8
; CHECK-NEXT: ret i8 %g
define i8 @narrow_funnel_shift.not(i8 %x, i32 %n) {
  %a = and i32 %n, 7
  %b = sext i8 %x to i32
  %c = shl i32 %b, %a
  %d = sub i32 8, %a
  %e = lshr i32 %b, %d
  %f = or i32 %e, %c
  %g = trunc i32 %f to i8
  ret i8 %g
}

; CHECK-LABEL: @rotate_by_extended_count(
; CHECK-NEXT: %1 = zext i8 %n to i32
; CHECK-NEXT: %i = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %1)
; CHECK-NEXT: ret i32 %i
define i32 @rotate_by_extended_count(i32 %x, i8 %n) {
  %a = sub i8 0, %n
  %b = and i8 %n, 31
  %c = and i8 %a, 31
  %d = zext i8 %b to i32
  %e = zext i8 %c to i32
  %g = shl i32 %x, %d
  %h = lshr i32 %x, %e
  %i = or i32 %g, %h
  ret i32 %i
}

; CHECK-LABEL: @rotate_by_extended_count.not(
; CHECK-NEXT: %a = sub i8 0, %n
; CHECK-NEXT: %b = and i8 %n, 15
; CHECK-NEXT: %c = and i8 %a, 15
; CHECK-NEXT: %d = zext nneg i8 %b to i32
; CHECK-NEXT: %e = zext nneg i8 %c to i32
; CHECK-NEXT: %g = shl i32 %x, %d
; CHECK-NEXT: %h = lshr i32 %x, %e
; CHECK-NEXT: %i = or i32 %g, %h
; CHECK-NEXT: ret i32 %i
define i32 @rotate_by_extended_count.not(i32 %x, i8 %n) {
  %a = sub i8 0, %n
  %b = and i8 %n, 15
  %c = and i8 %a, 15
  %d = zext i8 %b to i32
  %e = zext i8 %c to i32
  %g = shl i32 %x, %d
  %h = lshr i32 %x, %e
  %i = or i32 %g, %h
  ret i32 %i
}
