; Promises about values make poison when broken, and `noundef` makes that undefined behaviour.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_range: proved
define i1 @src_range(i8 range(i8 -2, 3) %x) {
  %r = icmp slt i8 %x, 3
  ret i1 %r
}
define i1 @tgt_range(i8 range(i8 -2, 3) %x) {
  ret i1 true
}

; CHECK: @tgt_range_is_half_open: wrong: the target returns a value
define i1 @src_range_is_half_open(i8 range(i8 -2, 3) %x) {
  %r = icmp slt i8 %x, 2
  ret i1 %r
}
define i1 @tgt_range_is_half_open(i8 range(i8 -2, 3) %x) {
  ret i1 true
}

; CHECK: @tgt_new_range: wrong: the target returns poison
define i8 @src_new_range(i8 %x) {
  ret i8 %x
}
define range(i8 0, 100) i8 @tgt_new_range(i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_range_metadata: proved
define i1 @src_range_metadata(i8 %x) {
  %n = call i8 @llvm.ctpop.i8(i8 %x), !range !0
  %r = icmp ne i8 %n, 2
  ret i1 %r
}
define i1 @tgt_range_metadata(i8 %x) {
  ret i1 true
}

; CHECK: @tgt_new_noundef: wrong: the target has undefined
define i8 @src_new_noundef(i8 %x) {
  ret i8 0
}
define i8 @tgt_new_noundef(i8 noundef %x) {
  ret i8 0
}

; CHECK: @tgt_noundef_result: proved
define i8 @src_noundef_result(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}
define noundef i8 @tgt_noundef_result(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

; CHECK: @tgt_nofpclass: proved
define i1 @src_nofpclass(float nofpclass(nan ninf) %x) {
  %r = fcmp ogt float %x, 0xFFF0000000000000
  ret i1 %r
}
define i1 @tgt_nofpclass(float nofpclass(nan ninf) %x) {
  ret i1 true
}

; CHECK: @tgt_nofpclass_other_sign: wrong: the target returns a value
define i1 @src_nofpclass_other_sign(float nofpclass(nan pinf) %x) {
  %r = fcmp ogt float %x, 0xFFF0000000000000
  ret i1 %r
}
define i1 @tgt_nofpclass_other_sign(float nofpclass(nan pinf) %x) {
  ret i1 true
}

; CHECK: @tgt_nonnull: proved
define i1 @src_nonnull(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt_nonnull(ptr nonnull %p) {
  ret i1 false
}

; CHECK: @tgt_align: proved
define i2 @src_align(ptr align 4 %p) {
  %r = ptrtoint ptr %p to i2
  ret i2 %r
}
define i2 @tgt_align(ptr align 4 %p) {
  ret i2 0
}

; CHECK: @tgt_noreturn: wrong: the target has undefined
define void @src_noreturn() {
  ret void
}
define void @tgt_noreturn() noreturn {
  ret void
}

; CHECK: @tgt_returned: wrong: the target has undefined
define i8 @src_returned(i8 %x) {
  ret i8 0
}
define i8 @tgt_returned(i8 returned %x) {
  ret i8 0
}

; CHECK: @tgt_dereferenceable: unknown: the attribute `dereferenceable`
define void @src_dereferenceable(ptr %p) {
  ret void
}
define void @tgt_dereferenceable(ptr dereferenceable(4) %p) {
  ret void
}

!0 = !{i8 0, i8 2, i8 3, i8 9}
