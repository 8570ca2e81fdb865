; Undef takes a value at each use, poison is worse than undef, and freeze ends both.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_sum_reaches_all: proved
define i64 @src_sum_reaches_all(i64 %x) {
  %a = mul i64 undef, 3
  %r = add i64 %a, %x
  ret i64 %r
}
define i64 @tgt_sum_reaches_all(i64 %x) {
  ret i64 undef
}

; CHECK: @tgt_mask_does_not: wrong: the target returns a value
define i8 @src_mask_does_not(i8 %x) {
  %r = and i8 undef, %x
  ret i8 %r
}
define i8 @tgt_mask_does_not(i8 %x) {
  ret i8 undef
}

; CHECK: @tgt_two_uses: proved
define i32 @src_two_uses() {
  %a = add i32 undef, 1
  %r = xor i32 %a, %a
  ret i32 %r
}
define i32 @tgt_two_uses() {
  ret i32 undef
}

; CHECK: @tgt_frozen_uses: wrong: the target returns a value
define i32 @src_frozen_uses() {
  %a = freeze i32 undef
  %r = xor i32 %a, %a
  ret i32 %r
}
define i32 @tgt_frozen_uses() {
  ret i32 undef
}

; CHECK: @tgt_fewer_uses: proved
define i32 @src_fewer_uses(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}
define i32 @tgt_fewer_uses(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; CHECK: @tgt_more_uses: wrong: the target returns a value
define i32 @src_more_uses(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @tgt_more_uses(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

; CHECK: @tgt_more_uses_noundef: proved
define i32 @src_more_uses_noundef(i32 noundef %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @tgt_more_uses_noundef(i32 noundef %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

; CHECK: @tgt_reordered_uses: proved
define i32 @src_reordered_uses(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %b = xor i32 %x, %y
  %r = or i32 %a, %b
  ret i32 %r
}
define i32 @tgt_reordered_uses(i32 %x, i32 %y) {
  %b = xor i32 %x, %y
  %a = and i32 %x, %y
  %r = or i32 %b, %a
  ret i32 %r
}

; CHECK: @tgt_select_undef: wrong: the target returns poison
define i8 @src_select_undef(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}
define i8 @tgt_select_undef(i1 %c, i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_select_poison: proved
define i8 @src_select_poison(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 poison
  ret i8 %r
}
define i8 @tgt_select_poison(i1 %c, i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_freeze_twice: proved
define i32 @src_freeze_twice(i32 %x) {
  %a = freeze i32 %x
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_freeze_twice(i32 %x) {
  %r = freeze i32 %x
  ret i32 %r
}

; CHECK: @tgt_freeze_moves_up: proved
define i32 @src_freeze_moves_up(i32 %x) {
  %a = add nsw i32 %x, 7
  %r = freeze i32 %a
  ret i32 %r
}
define i32 @tgt_freeze_moves_up(i32 %x) {
  %a = freeze i32 %x
  %r = add i32 %a, 7
  ret i32 %r
}

; CHECK: @tgt_freeze_dropped: wrong: the target returns poison
define i8 @src_freeze_dropped(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}
define i8 @tgt_freeze_dropped(i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_thawed: wrong: the target's result can change
define i8 @src_thawed() {
  %r = freeze i8 undef
  ret i8 %r
}
define i8 @tgt_thawed() {
  ret i8 undef
}

; CHECK: @tgt_divisor: proved
define i8 @src_divisor(i8 %x) {
  %r = udiv i8 %x, undef
  ret i8 %r
}
define i8 @tgt_divisor(i8 %x) {
  unreachable
}

; CHECK: @tgt_lanes_share_a_choice: wrong: the target returns a value
define <2 x i8> @src_lanes_share_a_choice() {
  %a = freeze <1 x i8> poison
  %r = shufflevector <1 x i8> %a, <1 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}
define <2 x i8> @tgt_lanes_share_a_choice() {
  ret <2 x i8> <i8 1, i8 2>
}
