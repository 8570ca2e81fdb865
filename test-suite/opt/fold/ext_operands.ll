; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare i32 @llvm.bswap.i32(i32)
declare i32 @llvm.smax.i32(i32, i32)

; CHECK-LABEL: @logic_of_exts(
; CHECK-NEXT: %1 = or i8 %x, %y
; CHECK-NEXT: %c = sext i8 %1 to i32
; CHECK-NEXT: ret i32 %c
define i32 @logic_of_exts(i8 %x, i8 %y) {
  %a = sext i8 %x to i32
  %b = sext i8 %y to i32
  %c = or i32 %a, %b
  ret i32 %c
}

; CHECK-LABEL: @logic_of_exts.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = or i32 %a, %b
; CHECK-NEXT: ret i32 %c
define i32 @logic_of_exts.not(i8 %x, i8 %y) {
  %a = sext i8 %x to i32
  %b = zext i8 %y to i32
  %c = or i32 %a, %b
  ret i32 %c
}

; CHECK-LABEL: @regroup_logic_of_exts(
; CHECK-NEXT: %1 = xor i8 %x, %y
; CHECK-NEXT: %2 = zext i8 %1 to i32
; CHECK-NEXT: %d = xor i32 %z, %2
; CHECK-NEXT: ret i32 %d
define i32 @regroup_logic_of_exts(i8 %x, i8 %y, i32 %z) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = xor i32 %a, %z
  %d = xor i32 %c, %b
  ret i32 %d
}

; CHECK-LABEL: @regroup_logic_of_exts.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = or i32 %a, %z
; CHECK-NEXT: %d = xor i32 %c, %b
; CHECK-NEXT: ret i32 %d
define i32 @regroup_logic_of_exts.not(i8 %x, i8 %y, i32 %z) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = or i32 %a, %z
  %d = xor i32 %c, %b
  ret i32 %d
}

; CHECK-LABEL: @shift_of_ext(
; CHECK-NEXT: %1 = ashr i8 %x, 7
; CHECK-NEXT: %b = sext i8 %1 to i32
; CHECK-NEXT: ret i32 %b
define i32 @shift_of_ext(i8 %x) {
  %a = sext i8 %x to i32
  %b = ashr i32 %a, 12
  ret i32 %b
}

; CHECK-LABEL: @shift_of_ext.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: %b = lshr i32 %a, 12
; CHECK-NEXT: ret i32 %b
define i32 @shift_of_ext.not(i8 %x) {
  %a = sext i8 %x to i32
  %b = lshr i32 %a, 12
  ret i32 %b
}

; CHECK-LABEL: @ext_shifted_to_top(
; CHECK-NEXT: %c = sext i8 %x to i32
; CHECK-NEXT: ret i32 %c
define i32 @ext_shifted_to_top(i8 %x) {
  %a = zext i8 %x to i32
  %b = shl i32 %a, 24
  %c = ashr i32 %b, 24
  ret i32 %c
}

; CHECK-LABEL: @ext_shifted_to_top.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = shl i32 %a, 25
; CHECK-NEXT: %c = ashr i32 %b, 25
; CHECK-NEXT: ret i32 %c
define i32 @ext_shifted_to_top.not(i8 %x) {
  %a = zext i8 %x to i32
  %b = shl i32 %a, 25
  %c = ashr i32 %b, 25
  ret i32 %c
}

; CHECK-LABEL: @ext_by_sign_flip(
; CHECK-NEXT: %c = sext i8 %x to i32
; CHECK-NEXT: ret i32 %c
define i32 @ext_by_sign_flip(i8 %x) {
  %a = xor i8 %x, -128
  %b = zext i8 %a to i32
  %c = add i32 %b, -128
  ret i32 %c
}

; CHECK-LABEL: @ext_by_sign_flip.not(
; CHECK-NEXT: %a = xor i8 %x, -128
; CHECK-NEXT: %b = zext i8 %a to i32
; CHECK-NEXT: %c = add i32 %b, 128
; CHECK-NEXT: ret i32 %c
define i32 @ext_by_sign_flip.not(i8 %x) {
  %a = xor i8 %x, -128
  %b = zext i8 %a to i32
  %c = add i32 %b, 128
  ret i32 %c
}

; CHECK-LABEL: @division_of_exts(
; CHECK-NEXT: %1 = sdiv i8 %x, -3
; CHECK-NEXT: %b = sext i8 %1 to i32
; CHECK-NEXT: ret i32 %b
define i32 @division_of_exts(i8 %x) {
  %a = sext i8 %x to i32
  %b = sdiv i32 %a, -3
  ret i32 %b
}

; CHECK-LABEL: @division_of_exts.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: %b = sdiv i32 %a, -1
; CHECK-NEXT: ret i32 %b
define i32 @division_of_exts.not(i8 %x) {
  %a = sext i8 %x to i32
  %b = sdiv i32 %a, -1
  ret i32 %b
}

; CHECK-LABEL: @arithmetic_of_exts(
; CHECK-NEXT: %c = lshr i8 %x, 1
; CHECK-NEXT: %d = lshr i8 %y, 1
; CHECK-NEXT: %1 = add nuw i8 %c, %d
; CHECK-NEXT: %e = zext i8 %1 to i32
; CHECK-NEXT: ret i32 %e
define i32 @arithmetic_of_exts(i8 %x, i8 %y) {
  %c = lshr i8 %x, 1
  %d = lshr i8 %y, 1
  %a = zext i8 %c to i32
  %b = zext i8 %d to i32
  %e = add i32 %a, %b
  ret i32 %e
}

; CHECK-LABEL: @arithmetic_of_exts.not(
; CHECK-NEXT: %c = lshr i8 %x, 1
; CHECK-NEXT: %d = lshr i8 %y, 1
; CHECK-NEXT: %a = zext nneg i8 %c to i32
; CHECK-NEXT: %b = zext nneg i8 %d to i32
; CHECK-NEXT: %e = mul i32 %a, %b
; CHECK-NEXT: ret i32 %e
define i32 @arithmetic_of_exts.not(i8 %x, i8 %y) {
  %c = lshr i8 %x, 1
  %d = lshr i8 %y, 1
  %a = zext i8 %c to i32
  %b = zext i8 %d to i32
  %e = mul i32 %a, %b
  ret i32 %e
}

; CHECK-LABEL: @masked_arithmetic(
; CHECK-NEXT: %1 = add i8 %x, %y
; CHECK-NEXT: %2 = and i8 %1, 127
; CHECK-NEXT: %d = zext nneg i8 %2 to i32
; CHECK-NEXT: ret i32 %d
define i32 @masked_arithmetic(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = add i32 %a, %b
  %d = and i32 %c, 127
  ret i32 %d
}

; CHECK-LABEL: @masked_arithmetic.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = add i32 %a, %b
; CHECK-NEXT: %d = and i32 %c, 383
; CHECK-NEXT: ret i32 %d
define i32 @masked_arithmetic.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = add i32 %a, %b
  %d = and i32 %c, 383
  ret i32 %d
}

; CHECK-LABEL: @intrinsic_of_exts(
; CHECK-NEXT: %1 = call i8 @llvm.umax.i8(i8 %x, i8 %y)
; CHECK-NEXT: %c = zext i8 %1 to i32
; CHECK-NEXT: ret i32 %c
define i32 @intrinsic_of_exts(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  ret i32 %c
}

; CHECK-LABEL: @intrinsic_of_exts.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = sext i8 %y to i32
; CHECK-NEXT: %c = call i32 @llvm.smax.i32(i32 %a, i32 %b)
; CHECK-NEXT: ret i32 %c
define i32 @intrinsic_of_exts.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %c = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  ret i32 %c
}

; CHECK-LABEL: @swap_of_zext(
; CHECK-NEXT: %1 = call i16 @llvm.bswap.i16(i16 %x)
; CHECK-NEXT: %c = zext i16 %1 to i32
; CHECK-NEXT: ret i32 %c
define i32 @swap_of_zext(i16 %x) {
  %a = zext i16 %x to i32
  %b = call i32 @llvm.bswap.i32(i32 %a)
  %c = lshr i32 %b, 16
  ret i32 %c
}

; CHECK-LABEL: @swap_of_zext.not(
; CHECK-NEXT: %a = zext i16 %x to i32
; CHECK-NEXT: %b = call i32 @llvm.bswap.i32(i32 %a)
; CHECK-NEXT: %c = lshr i32 %b, 8
; CHECK-NEXT: ret i32 %c
define i32 @swap_of_zext.not(i16 %x) {
  %a = zext i16 %x to i32
  %b = call i32 @llvm.bswap.i32(i32 %a)
  %c = lshr i32 %b, 8
  ret i32 %c
}

; CHECK-LABEL: @carry_by_shift(
; CHECK-NEXT: %1 = xor i8 %y, -1
; CHECK-NEXT: %2 = icmp ugt i8 %x, %1
; CHECK-NEXT: %d = zext i1 %2 to i32
; CHECK-NEXT: ret i32 %d
define i32 @carry_by_shift(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = add i32 %a, %b
  %d = lshr i32 %c, 8
  ret i32 %d
}

; CHECK-LABEL: @carry_by_shift.not(
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = add i32 %a, %b
; CHECK-NEXT: %d = lshr i32 %c, 7
; CHECK-NEXT: ret i32 %d
define i32 @carry_by_shift.not(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %c = add i32 %a, %b
  %d = lshr i32 %c, 7
  ret i32 %d
}
