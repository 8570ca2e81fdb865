; Two pointers with one address may be based on different objects.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

target datalayout = "e-p:32:32-ni:1"

; CHECK: @tgt_same_base: proved
define ptr @src_same_base(ptr %p) {
  %q = getelementptr i8, ptr %p, i32 3
  %r = getelementptr i8, ptr %q, i32 5
  ret ptr %r
}
define ptr @tgt_same_base(ptr %p) {
  %r = getelementptr i32, ptr %p, i32 2
  ret ptr %r
}

; CHECK: @tgt_other_address: wrong
define ptr @src_other_address(i32 %x) {
  %r = inttoptr i32 %x to ptr
  ret ptr %r
}
define ptr @tgt_other_address(i32 %x) {
  ret ptr null
}

; CHECK: @tgt_from_null: unknown: the answer may depend on provenance
define ptr @src_from_null(ptr %p) {
  ret ptr %p
}
define ptr @tgt_from_null(ptr %p) {
  %a = ptrtoint ptr %p to i32
  %r = getelementptr i8, ptr null, i32 %a
  ret ptr %r
}

; CHECK: @tgt_equal_addresses: unknown: the answer may depend on provenance
define ptr @src_equal_addresses(ptr noundef %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  %r = select i1 %same, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_equal_addresses(ptr noundef %p, ptr noundef %q) {
  ret ptr %q
}

; CHECK: @tgt_round_trip: unknown: the answer may depend on provenance
define ptr @src_round_trip(ptr %p) {
  %a = ptrtoint ptr %p to i32
  %r = inttoptr i32 %a to ptr
  ret ptr %r
}
define ptr @tgt_round_trip(ptr %p) {
  ret ptr %p
}

; CHECK: @tgt_bounds_of_another: unknown: the answer may depend on provenance
define i1 @src_bounds_of_another(ptr noundef %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %same)
  %next = getelementptr inbounds i8, ptr %p, i32 1
  %r = icmp eq ptr %next, null
  ret i1 %r
}
define i1 @tgt_bounds_of_another(ptr noundef %p, ptr noundef %q) {
  %next = getelementptr inbounds i8, ptr %q, i32 1
  %r = icmp eq ptr %next, null
  ret i1 %r
}

; A compare sees only addresses.
; CHECK: @tgt_compare: proved
define i1 @src_compare(ptr %p) {
  %a = ptrtoint ptr %p to i32
  %q = inttoptr i32 %a to ptr
  %r = icmp eq ptr %q, null
  ret i1 %r
}
define i1 @tgt_compare(ptr %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; CHECK: @tgt_non_integral: unknown: a non-integral pointer
define i32 @src_non_integral(i32 %x) {
  ret i32 %x
}
define i32 @tgt_non_integral(i32 %x) {
  %p = inttoptr i32 %x to ptr addrspace(1)
  %r = ptrtoint ptr addrspace(1) %p to i32
  ret i32 %r
}
