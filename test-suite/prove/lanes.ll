; Which lanes share a choice, and which have their own.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; With one lane these are alike, but with two the target can mix its operands.
; CHECK: @tgt_select: unknown: one choice holds for every lane
define <vscale x 1 x i8> @src_select(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y) {
  %r = select i1 undef, <vscale x 1 x i8> %x, <vscale x 1 x i8> %y
  ret <vscale x 1 x i8> %r
}
define <vscale x 1 x i8> @tgt_select(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y) {
  %r = select <vscale x 1 x i1> undef, <vscale x 1 x i8> %x, <vscale x 1 x i8> %y
  ret <vscale x 1 x i8> %r
}

; CHECK: @tgt_phi: unknown: one choice holds for every lane
define <vscale x 1 x i8> @src_phi(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y) {
entry:
  %c = freeze i1 poison
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %r = phi <vscale x 1 x i8> [ %x, %entry ], [ %y, %other ]
  ret <vscale x 1 x i8> %r
}
define <vscale x 1 x i8> @tgt_phi(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y) {
  %r = select <vscale x 1 x i1> undef, <vscale x 1 x i8> %x, <vscale x 1 x i8> %y
  ret <vscale x 1 x i8> %r
}

; CHECK: @tgt_returns: unknown: one choice holds for every lane
define <vscale x 1 x i8> @src_returns(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y) {
  %c = freeze i1 poison
  br i1 %c, label %yes, label %no
yes:
  ret <vscale x 1 x i8> %x
no:
  ret <vscale x 1 x i8> %y
}
define <vscale x 1 x i8> @tgt_returns(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y) {
  %r = select <vscale x 1 x i1> undef, <vscale x 1 x i8> %x, <vscale x 1 x i8> %y
  ret <vscale x 1 x i8> %r
}

; CHECK: @tgt_offset: unknown: one choice holds for every lane
define <vscale x 1 x ptr> @src_offset(<vscale x 1 x ptr> noundef %p) {
  %r = getelementptr i8, <vscale x 1 x ptr> %p, i8 undef
  ret <vscale x 1 x ptr> %r
}
define <vscale x 1 x ptr> @tgt_offset(<vscale x 1 x ptr> noundef %p) {
  %r = getelementptr i8, <vscale x 1 x ptr> %p, <vscale x 1 x i8> undef
  ret <vscale x 1 x ptr> %r
}

; CHECK: @tgt_no_choice: proved
define <vscale x 1 x i8> @src_no_choice(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y, i1 noundef %c) {
  %not = xor i1 %c, true
  %r = select i1 %not, <vscale x 1 x i8> %x, <vscale x 1 x i8> %y
  ret <vscale x 1 x i8> %r
}
define <vscale x 1 x i8> @tgt_no_choice(<vscale x 1 x i8> noundef %x, <vscale x 1 x i8> noundef %y, i1 noundef %c) {
  %r = select i1 %c, <vscale x 1 x i8> %y, <vscale x 1 x i8> %x
  ret <vscale x 1 x i8> %r
}

; Each copy of an undef lane is undef on its own.
; CHECK: @tgt_copies_differ: proved
define <2 x i8> @src_copies_differ() {
  %r = shufflevector <2 x i8> undef, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}
define <2 x i8> @tgt_copies_differ() {
  ret <2 x i8> <i8 1, i8 2>
}

; CHECK: @tgt_copies_need_not_agree: wrong
define <2 x i8> @src_copies_need_not_agree() {
  %x = freeze <2 x i8> undef
  %r = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}
define <2 x i8> @tgt_copies_need_not_agree() {
  %x = shufflevector <2 x i8> undef, <2 x i8> poison, <2 x i32> zeroinitializer
  %r = freeze <2 x i8> %x
  ret <2 x i8> %r
}

; CHECK: @tgt_reverse: proved
define <3 x i8> @src_reverse(<3 x i8> %x) {
  %r = call <3 x i8> @llvm.vector.reverse.v3i8(<3 x i8> %x)
  ret <3 x i8> %r
}
define <3 x i8> @tgt_reverse(<3 x i8> %x) {
  %r = shufflevector <3 x i8> poison, <3 x i8> %x, <3 x i32> <i32 5, i32 4, i32 3>
  ret <3 x i8> %r
}

; CHECK: @tgt_fence: proved
define half @src_fence(half %x) {
  %r = call half @llvm.arithmetic.fence.f16(half %x)
  ret half %r
}
define half @tgt_fence(half %x) {
  ret half %x
}

; CHECK: @tgt_flag_on_a_copy: wrong: the target returns poison
define half @src_flag_on_a_copy(half %x) {
  ret half %x
}
define half @tgt_flag_on_a_copy(half %x) {
  %r = call nnan half @llvm.ssa.copy.f16(half %x)
  ret half %r
}
