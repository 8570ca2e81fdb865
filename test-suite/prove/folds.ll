; `--prove` checks folds among loops and memory, counts each use of a rewrite, and changes nothing in the output.
; REQUIRES: z3
; RUN: irc-opt --prove --prove-timeout=100 %s -o %t.proved.ll 2>&1 | irc-filecheck %s
; RUN: irc-opt %s | cmp - %t.proved.ll
; CHECK: folds: 2 proved, 0 unknown, 0 wrong

; RUN: irc-opt --prove --prove-timeout=0.000001 -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=HURRIED
; HURRIED: warning: a fold by `{{.+}}` is not proved: the solver ran out of time
; HURRIED: folds: 0 proved, 2 unknown, 0 wrong

; Without z3 only the proofs are lost.
; RUN: env PATH= "$(command -v irc-opt)" %s | cmp - %t.proved.ll
; RUN: not env PATH= "$(command -v irc-opt)" --prove %s 2>&1 | irc-filecheck %s --check-prefix=NO-SOLVER
; NO-SOLVER: error: proofs need the z3 solver

define void @widen(ptr %from, ptr %to) {
entry:
  br label %again
again:
  %a = load volatile i8, ptr %from
  %a.short = zext i8 %a to i16
  %a.wide = sext i16 %a.short to i32
  store volatile i32 %a.wide, ptr %to
  %b = load volatile i8, ptr %from
  %b.short = zext i8 %b to i16
  %b.wide = sext i16 %b.short to i32
  store volatile i32 %b.wide, ptr %to
  br label %again
}
