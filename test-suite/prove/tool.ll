; The two-file form, the flags, and each exit status.
; REQUIRES: z3

; RUN: sed 's/shl i64 %%x, 1/mul i64 %%x, 2/' %s > %t.right.ll
; RUN: irc-prove --timeout=100 %s %t.right.ll | irc-filecheck %s --check-prefix=RIGHT
; RIGHT:      @double: proved
; RIGHT-NEXT: @remainder: proved
; RIGHT-NEXT: 2 proved, 0 unknown, 0 wrong

; RUN: sed 's/shl i64 %%x, 1/add i64 %%x, %%x/' %s > %t.undef.ll
; RUN: exits 1 irc-prove --timeout=100 %s %t.undef.ll | irc-filecheck %s --check-prefix=UNDEF
; RUN: irc-prove --timeout=100 --disable-undef-input %s %t.undef.ll | irc-filecheck %s --check-prefix=RIGHT
; UNDEF: @double: wrong
; UNDEF: i64 %x ; undef

; No time is enough here, and a verdict that is not reached is not a proof.
; RUN: sed 's/ret i256 %%long$/ret i256 %%short/' %s > %t.hard.ll
; RUN: exits 3 irc-prove --timeout=0.05 %s %t.hard.ll | irc-filecheck %s --check-prefix=HARD
; HARD: @remainder: unknown: the solver ran out of time

; RUN: sed 's/@double/@twice/' %s > %t.renamed.ll
; RUN: exits 3 irc-prove %s %t.renamed.ll | irc-filecheck %s --check-prefix=MISSING
; MISSING: @double: unknown: the second file does not define it

; RUN: exits 2 irc-prove %s 2>&1 | irc-filecheck %s --check-prefix=NO-PAIR
; NO-PAIR: error: the file defines no function called `@src`

; RUN: sed 's/@double/@src/' %s | exits 2 irc-prove 2>&1 | irc-filecheck %s --check-prefix=ALONE
; ALONE: error: the file defines `@src` but not `@tgt`

; RUN: sed 's/@double/@src/; s/@remainder/@tgt/' %s | exits 2 irc-prove 2>&1 | irc-filecheck %s --check-prefix=TYPES
; TYPES: error: `@tgt` cannot be compared: its type is `i256 (i256, i256)`, and the source's is `i64 (i64)`

; RUN: sed 's/shl i64/shl i32/' %s > %t.invalid.ll
; RUN: exits 2 irc-prove %s %t.invalid.ll 2>&1 | irc-filecheck %s --check-prefix=INVALID
; INVALID: invalid.ll:{{[0-9]+:[0-9]+}}

; RUN: exits 2 env PATH= "$(command -v irc-prove)" %s %t.right.ll 2>&1 | irc-filecheck %s --check-prefix=NO-SOLVER
; NO-SOLVER: error: proofs need the z3 solver, which is not on the PATH: install it with `apt install z3`

; RUN: mkdir -p %t.bin && printf '#!/bin/sh\necho libz3 is missing >&2; exit 127\n' > %t.bin/z3 && chmod +x %t.bin/z3
; RUN: exits 2 env PATH=%t.bin "$(command -v irc-prove)" %s %t.hard.ll 2>&1 | irc-filecheck %s --check-prefix=BROKEN
; BROKEN: error: z3 cannot start: libz3 is missing

define i64 @double(i64 %x) {
  %r = shl i64 %x, 1
  ret i64 %r
}

define i256 @remainder(i256 noundef %a, i256 noundef %b) {
  %quotient = sdiv i256 %a, %b
  %whole = mul i256 %quotient, %b
  %long = sub i256 %a, %whole
  %short = srem i256 %a, %b
  ret i256 %long
}
