; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare i16 @llvm.smax.i16(i16, i16)
declare i16 @llvm.smin.i16(i16, i16)

; CHECK-LABEL: @fits_narrow_type(
; CHECK-NEXT: %1 = add i16 %x, 128
; CHECK-NEXT: %e = icmp ult i16 %1, 256
; CHECK-NEXT: ret i1 %e
define i1 @fits_narrow_type(i16 %x) {
  %a = lshr i16 %x, 8
  %b = trunc i16 %a to i8
  %c = trunc i16 %x to i8
  %d = ashr i8 %c, 7
  %e = icmp eq i8 %d, %b
  ret i1 %e
}

; CHECK-LABEL: @fits_narrow_type.not(
; CHECK-NEXT: %a = lshr i16 %x, 8
; CHECK-NEXT: %b = trunc nuw i16 %a to i8
; CHECK-NEXT: %c = trunc i16 %x to i8
; CHECK-NEXT: %d = ashr i8 %c, 6
; CHECK-NEXT: %e = icmp eq i8 %d, %b
; CHECK-NEXT: ret i1 %e
define i1 @fits_narrow_type.not(i16 %x) {
  %a = lshr i16 %x, 8
  %b = trunc i16 %a to i8
  %c = trunc i16 %x to i8
  %d = ashr i8 %c, 6
  %e = icmp eq i8 %d, %b
  ret i1 %e
}

; CHECK-LABEL: @constant_by_sign(
; CHECK-NEXT: %1 = icmp slt i16 %x, 0
; CHECK-NEXT: %c = select i1 %1, i8 -128, i8 127
; CHECK-NEXT: ret i8 %c
define i8 @constant_by_sign(i16 %x) {
  %a = ashr i16 %x, 15
  %b = trunc i16 %a to i8
  %c = xor i8 %b, 127
  ret i8 %c
}

; CHECK-LABEL: @constant_by_sign.not(
; CHECK-NEXT: %a = ashr i16 %x, 14
; CHECK-NEXT: %b = trunc nsw i16 %a to i8
; CHECK-NEXT: %c = xor i8 %b, 127
; CHECK-NEXT: ret i8 %c
define i8 @constant_by_sign.not(i16 %x) {
  %a = ashr i16 %x, 14
  %b = trunc i16 %a to i8
  %c = xor i8 %b, 127
  ret i8 %c
}

; CHECK-LABEL: @saturating_trunc(
; CHECK-NEXT: %1 = call i16 @llvm.smax.i16(i16 %x, i16 -128)
; CHECK-NEXT: %2 = call i16 @llvm.smin.i16(i16 %1, i16 127)
; CHECK-NEXT: %f = trunc nsw i16 %2 to i8
; CHECK-NEXT: ret i8 %f
define i8 @saturating_trunc(i16 %x) {
  %a = add i16 %x, 128
  %b = icmp ult i16 %a, 256
  %c = trunc i16 %x to i8
  %d = icmp slt i16 %x, 0
  %e = select i1 %d, i8 -128, i8 127
  %f = select i1 %b, i8 %c, i8 %e
  ret i8 %f
}

; CHECK-LABEL: @saturating_trunc.not(
; CHECK-NEXT: %a = add i16 %x, 128
; CHECK-NEXT: %b = icmp ult i16 %a, 257
; CHECK-NEXT: %c = trunc i16 %x to i8
; CHECK-NEXT: %d = icmp slt i16 %x, 0
; CHECK-NEXT: %e = select i1 %d, i8 -128, i8 127
; CHECK-NEXT: %f = select i1 %b, i8 %c, i8 %e
; CHECK-NEXT: ret i8 %f
define i8 @saturating_trunc.not(i16 %x) {
  %a = add i16 %x, 128
  %b = icmp ult i16 %a, 257
  %c = trunc i16 %x to i8
  %d = icmp slt i16 %x, 0
  %e = select i1 %d, i8 -128, i8 127
  %f = select i1 %b, i8 %c, i8 %e
  ret i8 %f
}

; CHECK-LABEL: @saturating_arithmetic(
; CHECK-NEXT: %1 = call i8 @llvm.sadd.sat.i8(i8 %x, i8 %y)
; CHECK-NEXT: %e = sext i8 %1 to i16
; CHECK-NEXT: ret i16 %e
define i16 @saturating_arithmetic(i8 %x, i8 %y) {
  %a = sext i8 %x to i16
  %b = sext i8 %y to i16
  %c = add i16 %a, %b
  %d = call i16 @llvm.smax.i16(i16 %c, i16 -128)
  %e = call i16 @llvm.smin.i16(i16 %d, i16 127)
  ret i16 %e
}

; CHECK-LABEL: @saturating_arithmetic.not(
; CHECK-NEXT: %a = sext i8 %x to i16
; CHECK-NEXT: %b = sext i8 %y to i16
; CHECK-NEXT: %c = add i16 %a, %b
; CHECK-NEXT: %d = call i16 @llvm.smax.i16(i16 %c, i16 -127)
; CHECK-NEXT: %e = call i16 @llvm.smin.i16(i16 %d, i16 127)
; CHECK-NEXT: ret i16 %e
define i16 @saturating_arithmetic.not(i8 %x, i8 %y) {
  %a = sext i8 %x to i16
  %b = sext i8 %y to i16
  %c = add i16 %a, %b
  %d = call i16 @llvm.smax.i16(i16 %c, i16 -127)
  %e = call i16 @llvm.smin.i16(i16 %d, i16 127)
  ret i16 %e
}
