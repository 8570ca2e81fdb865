; Each flag makes poison exactly when it should, and division has undefined behaviour.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_drop_nsw: proved
define i8 @src_drop_nsw(i8 %x, i8 %y) {
  %r = add nsw i8 %x, %y
  ret i8 %r
}
define i8 @tgt_drop_nsw(i8 %x, i8 %y) {
  %r = add i8 %y, %x
  ret i8 %r
}

; CHECK: @tgt_add_nsw: wrong: the target returns poison
define i8 @src_add_nsw(i8 %x, i8 %y) {
  %r = add nuw i8 %x, %y
  ret i8 %r
}
define i8 @tgt_add_nsw(i8 %x, i8 %y) {
  %r = add nsw i8 %x, %y
  ret i8 %r
}

; CHECK: @tgt_sub_nuw: wrong: the target returns poison
define i8 @src_sub_nuw(i8 %x, i8 %y) {
  %r = sub nsw i8 %x, %y
  ret i8 %r
}
define i8 @tgt_sub_nuw(i8 %x, i8 %y) {
  %r = sub nuw i8 %x, %y
  ret i8 %r
}

; CHECK: @tgt_mul_to_shl: proved
define i8 @src_mul_to_shl(i8 %x) {
  %r = mul nuw nsw i8 %x, 4
  ret i8 %r
}
define i8 @tgt_mul_to_shl(i8 %x) {
  %r = shl nuw nsw i8 %x, 2
  ret i8 %r
}

; CHECK: @tgt_shl_to_mul: wrong: the target returns poison
define i8 @src_shl_to_mul(i8 %x) {
  %r = shl nsw i8 %x, 7
  ret i8 %r
}
define i8 @tgt_shl_to_mul(i8 %x) {
  %r = mul nsw i8 %x, -128
  ret i8 %r
}

; CHECK: @tgt_exact: proved
define i8 @src_exact(i8 %x) {
  %r = sdiv exact i8 %x, 4
  ret i8 %r
}
define i8 @tgt_exact(i8 %x) {
  %r = ashr exact i8 %x, 2
  ret i8 %r
}

; CHECK: @tgt_inexact: wrong: the target returns a value
define i8 @src_inexact(i8 %x) {
  %r = sdiv i8 %x, 4
  ret i8 %r
}
define i8 @tgt_inexact(i8 %x) {
  %r = ashr i8 %x, 2
  ret i8 %r
}

; CHECK: @tgt_disjoint: proved
define i8 @src_disjoint(i8 %x, i8 %y) {
  %r = or disjoint i8 %x, %y
  ret i8 %r
}
define i8 @tgt_disjoint(i8 %x, i8 %y) {
  %r = add nuw nsw i8 %x, %y
  ret i8 %r
}

; CHECK: @tgt_samesign: proved
define i1 @src_samesign(i8 %x, i8 %y) {
  %r = icmp samesign ult i8 %x, %y
  ret i1 %r
}
define i1 @tgt_samesign(i8 %x, i8 %y) {
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

; CHECK: @tgt_nneg: proved
define i16 @src_nneg(i8 %x) {
  %r = zext nneg i8 %x to i16
  ret i16 %r
}
define i16 @tgt_nneg(i8 %x) {
  %r = sext i8 %x to i16
  ret i16 %r
}

; CHECK: @tgt_outer_nneg: wrong: the target returns poison
define i32 @src_outer_nneg(i8 %x) {
  %a = zext i8 %x to i16
  %r = zext nneg i16 %a to i32
  ret i32 %r
}
define i32 @tgt_outer_nneg(i8 %x) {
  %r = zext nneg i8 %x to i32
  ret i32 %r
}

; CHECK: @tgt_trunc_nsw: proved
define i8 @src_trunc_nsw(i8 %x) {
  %a = trunc nsw i8 %x to i3
  %r = sext i3 %a to i8
  ret i8 %r
}
define i8 @tgt_trunc_nsw(i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_trunc_nuw: wrong: the target returns a value
define i8 @src_trunc_nuw(i8 %x) {
  %a = trunc nuw i8 %x to i3
  %r = sext i3 %a to i8
  ret i8 %r
}
define i8 @tgt_trunc_nuw(i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_shift_too_far: proved
define i1 @src_shift_too_far() {
  %r = lshr i1 true, true
  ret i1 %r
}
define i1 @tgt_shift_too_far() {
  ret i1 poison
}

; CHECK: @tgt_speculated_division: wrong: the target has undefined
define i8 @src_speculated_division(i8 %x, i8 %y) {
  ret i8 0
}
define i8 @tgt_speculated_division(i8 %x, i8 %y) {
  %r = udiv i8 %x, %y
  ret i8 0
}

; CHECK: @tgt_remainder_overflows: wrong: the target has undefined
define i8 @src_remainder_overflows(i8 %x) {
  ret i8 0
}
define i8 @tgt_remainder_overflows(i8 %x) {
  %r = srem i8 %x, -1
  ret i8 %r
}

; CHECK: @tgt_select_to_and: wrong: the target returns poison
define i1 @src_select_to_and(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_select_to_and(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK: @tgt_wide: proved
define i300 @src_wide(i300 %x) {
  %r = urem i300 %x, 16
  ret i300 %r
}
define i300 @tgt_wide(i300 %x) {
  %r = and i300 %x, 15
  ret i300 %r
}
