; A calling convention, or a promise that has no model, is never proved away.
; REQUIRES: z3
; RUN: exits 3 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_hints: proved
define i8 @src_hints(i8 %x) speculatable {
  ret i8 %x
}
define i8 @tgt_hints(i8 %x) nounwind willreturn memory(none) cold "no-nans-fp-math"="false" {
  ret i8 %x
}

; CHECK: @tgt_same_convention: proved
define fastcc zeroext i8 @src_same_convention(i8 inreg %x) {
  ret i8 %x
}
define fastcc zeroext i8 @tgt_same_convention(i8 inreg %x) {
  ret i8 %x
}

; CHECK: @tgt_convention: unknown: the two functions have different calling conventions
define i8 @src_convention(i8 %x) {
  ret i8 %x
}
define fastcc i8 @tgt_convention(i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_result_extension: unknown: only the source has this `signext`
define signext i8 @src_result_extension(i8 %x) {
  ret i8 %x
}
define i8 @tgt_result_extension(i8 %x) {
  ret i8 %x
}

; CHECK: @tgt_parameter_extension: unknown: only the target has this `zeroext`
define i8 @src_parameter_extension(i8 %x) {
  ret i8 %x
}
define i8 @tgt_parameter_extension(i8 zeroext %x) {
  ret i8 %x
}

; CHECK: @tgt_speculatable: unknown: only the target has this `speculatable`
define i8 @src_speculatable(i8 %x) {
  ret i8 %x
}
define i8 @tgt_speculatable(i8 %x) speculatable {
  ret i8 %x
}

; CHECK: @tgt_fresh_result: unknown: only the target has this `noalias`
define ptr @src_fresh_result(ptr %x) {
  ret ptr %x
}
define noalias ptr @tgt_fresh_result(ptr %x) {
  ret ptr %x
}

; CHECK: @tgt_no_nans: unknown: only the target has this `"no-nans-fp-math"`
define half @src_no_nans(half %x) {
  ret half %x
}
define half @tgt_no_nans(half %x) "no-nans-fp-math"="true" {
  ret half %x
}

; CHECK: @tgt_vscale: unknown: only the target has this `vscale_range`
define i8 @src_vscale(i8 %x) vscale_range(1,4) {
  ret i8 %x
}
define i8 @tgt_vscale(i8 %x) vscale_range(2,2) {
  ret i8 %x
}

; CHECK: @tgt_prologue: unknown: `prefix` and `prologue` data are not modelled
define i8 @src_prologue(i8 %x) {
  ret i8 %x
}
define i8 @tgt_prologue(i8 %x) prologue i8 -61 {
  ret i8 %x
}

; CHECK: @tgt_call_hints: proved
define i8 @src_call_hints(i8 noundef %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_hints(i8 noundef %x) {
  %r = tail call i8 @llvm.bitreverse.i8(i8 noundef %x) nounwind
  ret i8 %r
}

; CHECK: @tgt_call_returned: unknown: `returned` is not modelled on a call
define i8 @src_call_returned(i8 noundef %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_returned(i8 noundef %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 returned %x)
  ret i8 %r
}

; CHECK: @tgt_call_convention: unknown: a calling convention is not modelled on a call
define i8 @src_call_convention(i8 noundef %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_convention(i8 noundef %x) {
  %r = call coldcc i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r
}

; CHECK: @tgt_call_register: unknown: `inreg` is not modelled on a call
define i8 @src_call_register(i8 noundef %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r
}
define i8 @tgt_call_register(i8 noundef %x) {
  %r = call i8 @llvm.bitreverse.i8(i8 inreg %x)
  ret i8 %r
}
