; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK-LABEL: @rotation(
; CHECK-NEXT: %c = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 5)
; CHECK-NEXT: ret i32 %c
define i32 @rotation(i32 %x) {
  %a = shl i32 %x, 5
  %b = lshr i32 %x, 27
  %c = or i32 %b, %a
  ret i32 %c
}

; CHECK-LABEL: @rotation.not(
; CHECK-NEXT: %a = shl i32 %x, 5
; CHECK-NEXT: %b = lshr i32 %x, 26
; CHECK-NEXT: %c = or i32 %b, %a
; CHECK-NEXT: ret i32 %c
define i32 @rotation.not(i32 %x) {
  %a = shl i32 %x, 5
  %b = lshr i32 %x, 26
  %c = or i32 %b, %a
  ret i32 %c
}

; CHECK-LABEL: @both_negated(
; CHECK-NEXT: %1 = or i8 %x, %y
; CHECK-NEXT: %c = xor i8 %1, -1
; CHECK-NEXT: ret i8 %c
define i8 @both_negated(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = xor i8 %y, -1
  %c = and i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @both_negated.not(
; CHECK-NEXT: %a = xor i8 %x, -1
; CHECK-NEXT: %c = and i8 %a, %y
; CHECK-NEXT: ret i8 %c
define i8 @both_negated.not(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %c = and i8 %a, %y
  ret i8 %c
}

; CHECK-LABEL: @shared_operand(
; CHECK-NEXT: %1 = xor i8 %x, %y
; CHECK-NEXT: %c = and i8 %1, %z
; CHECK-NEXT: ret i8 %c
define i8 @shared_operand(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %x, %z
  %b = and i8 %y, %z
  %c = xor i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @shared_operand.not(
; CHECK-NEXT: %a = shl i8 %x, %z
; CHECK-NEXT: %b = lshr i8 %y, %z
; CHECK-NEXT: %c = xor i8 %a, %b
; CHECK-NEXT: ret i8 %c
define i8 @shared_operand.not(i8 %x, i8 %y, i8 %z) {
  %a = shl i8 %x, %z
  %b = lshr i8 %y, %z
  %c = xor i8 %a, %b
  ret i8 %c
}

; CHECK-LABEL: @shifted_mask(
; CHECK-NEXT: %c = and i8 %x, 14
; CHECK-NEXT: ret i8 %c
define i8 @shifted_mask(i8 %x) {
  %a = shl i8 %x, 2
  %b = and i8 %a, 56
  %c = lshr i8 %b, 2
  ret i8 %c
}

; CHECK-LABEL: @shifted_mask.not(
; CHECK-NEXT: %a = shl i8 %x, 1
; CHECK-NEXT: %b = and i8 %a, 56
; CHECK-NEXT: %c = lshr i8 %b, 2
; CHECK-NEXT: ret i8 %c
define i8 @shifted_mask.not(i8 %x) {
  %a = shl i8 %x, 1
  %b = and i8 %a, 56
  %c = lshr i8 %b, 2
  ret i8 %c
}

; CHECK-LABEL: @constant_bit_intrinsic(
; CHECK-NEXT: ret i16 4111
define i16 @constant_bit_intrinsic() {
  %a = call i16 @llvm.bswap.i16(i16 258)
  %b = call i16 @llvm.fshr.i16(i16 %a, i16 255, i16 20)
  ret i16 %b
}

; CHECK-LABEL: @constant_bit_intrinsic.not(
; CHECK-NEXT: %a = call i16 @llvm.fshr.i16(i16 1, i16 255, i16 %n)
; CHECK-NEXT: ret i16 %a
define i16 @constant_bit_intrinsic.not(i16 %n) {
  %a = call i16 @llvm.fshr.i16(i16 1, i16 255, i16 %n)
  ret i16 %a
}

; CHECK-LABEL: @double_swap(
; CHECK-NEXT: ret i16 %x
define i16 @double_swap(i16 %x) {
  %a = call i16 @llvm.bswap.i16(i16 %x)
  %b = call i16 @llvm.bswap.i16(i16 %a)
  ret i16 %b
}

; CHECK-LABEL: @double_swap.not(
; CHECK-NEXT: %a = call i16 @llvm.bitreverse.i16(i16 %x)
; CHECK-NEXT: %b = call i16 @llvm.bswap.i16(i16 %a)
; CHECK-NEXT: ret i16 %b
define i16 @double_swap.not(i16 %x) {
  %a = call i16 @llvm.bitreverse.i16(i16 %x)
  %b = call i16 @llvm.bswap.i16(i16 %a)
  ret i16 %b
}
