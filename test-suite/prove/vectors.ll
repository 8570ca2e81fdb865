; Poison is per lane, and a bitcast follows the byte order. Pointers are addresses.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

target datalayout = "E-p:32:32"

; CHECK: @tgt_first_lane_is_high: proved
define i8 @src_first_lane_is_high(i16 %x) {
  %v = bitcast i16 %x to <2 x i8>
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}
define i8 @tgt_first_lane_is_high(i16 %x) {
  %h = lshr i16 %x, 8
  %r = trunc i16 %h to i8
  ret i8 %r
}

; CHECK: @tgt_first_lane_is_not_low: wrong: the target returns a value
define i8 @src_first_lane_is_not_low(i16 %x) {
  %v = bitcast i16 %x to <2 x i8>
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}
define i8 @tgt_first_lane_is_not_low(i16 %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}

; CHECK: @tgt_bitcast_spreads_poison: wrong: the target returns poison
define <2 x i8> @src_bitcast_spreads_poison(<2 x i8> %x) {
  ret <2 x i8> %x
}
define <2 x i8> @tgt_bitcast_spreads_poison(<2 x i8> %x) {
  %w = bitcast <2 x i8> %x to i16
  %r = bitcast i16 %w to <2 x i8>
  ret <2 x i8> %r
}

; CHECK: @tgt_uneven_lanes: proved
define <3 x i2> @src_uneven_lanes() {
  ret <3 x i2> <i2 0, i2 3, i2 2>
}
define <3 x i2> @tgt_uneven_lanes() {
  %r = bitcast <2 x i3> <i3 1, i3 6> to <3 x i2>
  ret <3 x i2> %r
}

; CHECK: @tgt_extract_out_of_range: proved
define i8 @src_extract_out_of_range() {
  %r = extractelement <2 x i8> zeroinitializer, i64 2
  ret i8 %r
}
define i8 @tgt_extract_out_of_range() {
  ret i8 poison
}

; CHECK: @tgt_insert_out_of_range: proved
define <2 x i8> @src_insert_out_of_range() {
  %r = insertelement <2 x i8> zeroinitializer, i8 1, i2 2
  ret <2 x i8> %r
}
define <2 x i8> @tgt_insert_out_of_range() {
  ret <2 x i8> poison
}

; CHECK: @tgt_insert_then_extract: proved
define i8 @src_insert_then_extract(<2 x i8> %v, i8 %x, i1 noundef %i) {
  %w = insertelement <2 x i8> %v, i8 %x, i1 %i
  %r = extractelement <2 x i8> %w, i1 %i
  ret i8 %r
}
define i8 @tgt_insert_then_extract(<2 x i8> %v, i8 %x, i1 noundef %i) {
  ret i8 %x
}

; CHECK: @tgt_shuffle_to_select: proved
define <2 x i8> @src_shuffle_to_select(<2 x i8> %x, <2 x i8> %y) {
  %r = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 2, i32 1>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_shuffle_to_select(<2 x i8> %x, <2 x i8> %y) {
  %r = select <2 x i1> <i1 false, i1 true>, <2 x i8> %x, <2 x i8> %y
  ret <2 x i8> %r
}

; CHECK: @tgt_poison_mask: wrong: the target returns poison
define <2 x i8> @src_poison_mask(<2 x i8> %x) {
  ret <2 x i8> %x
}
define <2 x i8> @tgt_poison_mask(<2 x i8> %x) {
  %r = shufflevector <2 x i8> %x, <2 x i8> %x, <2 x i32> <i32 0, i32 poison>
  ret <2 x i8> %r
}

; CHECK: @tgt_aggregate: proved
define i8 @src_aggregate(i8 %x) {
  ret i8 %x
}
define i8 @tgt_aggregate(i8 %x) {
  %a = insertvalue { i1, [2 x i8] } poison, i8 %x, 1, 1
  %b = extractvalue { i1, [2 x i8] } %a, 1
  %r = extractvalue [2 x i8] %b, 1
  ret i8 %r
}

; CHECK: @tgt_scalable: proved
define <vscale x 2 x i8> @src_scalable(<vscale x 2 x i8> %x) {
  %r = xor <vscale x 2 x i8> %x, zeroinitializer
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_scalable(<vscale x 2 x i8> %x) {
  ret <vscale x 2 x i8> %x
}

; CHECK: @tgt_scalable_index: unknown: the result depends on `vscale`
define i8 @src_scalable_index(<vscale x 2 x i8> %x) {
  %r = extractelement <vscale x 2 x i8> %x, i32 2
  ret i8 %r
}
define i8 @tgt_scalable_index(<vscale x 2 x i8> %x) {
  ret i8 poison
}

; CHECK: @tgt_pointer_width: proved
define i64 @src_pointer_width(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
define i64 @tgt_pointer_width(i64 %x) {
  %r = and i64 %x, 4294967295
  ret i64 %r
}

; CHECK: @tgt_field_address: proved
define i32 @src_field_address(ptr %p, i8 %i) {
  %q = getelementptr inbounds { i8, i32 }, ptr %p, i8 %i, i32 1
  %r = ptrtoint ptr %q to i32
  ret i32 %r
}
define i32 @tgt_field_address(ptr %p, i8 %i) {
  %a = ptrtoint ptr %p to i32
  %w = sext i8 %i to i32
  %o = shl i32 %w, 3
  %s = add i32 %a, %o
  %r = add i32 %s, 4
  ret i32 %r
}

; CHECK: @tgt_new_inbounds: unknown: the answer may depend on the bounds
define ptr @src_new_inbounds(ptr %p) {
  %r = getelementptr nusw i8, ptr %p, i32 1
  ret ptr %r
}
define ptr @tgt_new_inbounds(ptr %p) {
  %r = getelementptr inbounds i8, ptr %p, i32 1
  ret ptr %r
}
