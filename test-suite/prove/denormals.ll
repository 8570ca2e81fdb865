; Each function compares a subnormal number with zero under its own mode.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_flushed: wrong
define i1 @src_flushed() "denormal-fp-math"="ieee,preserve-sign" {
  %r = fcmp oeq half 0xH0001, 0xH0000
  ret i1 %r
}
define i1 @tgt_flushed() {
  ret i1 false
}

; CHECK: @tgt_only_results: proved
define i1 @src_only_results() "denormal-fp-math"="preserve-sign,ieee" {
  %r = fcmp oeq half 0xH0001, 0xH0000
  ret i1 %r
}
define i1 @tgt_only_results() {
  ret i1 false
}

; CHECK: @tgt_input_as_output: proved
define i1 @src_input_as_output() "denormal-fp-math"="positive-zero," {
  %r = fcmp oeq half 0xH0001, 0xH0000
  ret i1 %r
}
define i1 @tgt_input_as_output() {
  ret i1 true
}

; CHECK: @tgt_dynamic: unknown: the answer may depend on how the running program treats subnormal operands
define i1 @src_dynamic() "denormal-fp-math"="dynamic" {
  %r = fcmp oeq half 0xH0001, 0xH0000
  ret i1 %r
}
define i1 @tgt_dynamic() {
  ret i1 false
}
