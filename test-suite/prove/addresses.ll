; A vector of addresses is tied to its lanes in the rewrite that is proved, and is not one more free input.
; REQUIRES: z3
; RUN: irc-opt --prove --prove-timeout=100 -disable-output %s 2>&1 | irc-filecheck %s
; CHECK: folds: 2 proved, 0 unknown, 0 wrong

@cell = global i32 0

define <4 x ptr> @broadcast() {
  %first = insertelement <4 x ptr> undef, ptr @cell, i32 0
  %all = shufflevector <4 x ptr> %first, <4 x ptr> undef, <4 x i32> zeroinitializer
  ret <4 x ptr> %all
}
