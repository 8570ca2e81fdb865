; Line ends mean nothing, and a brace in a comment or a string does not end a body.
; RUN: irc-opt -passes=verify %s | irc-filecheck %s

define { i8 } @one_line() prefix { i8 } { i8 1 } { ret { i8 } { i8 2 } } define void @next() { ret void }
; CHECK:      define { i8 } @one_line() prefix { i8 } { i8 1 } {
; CHECK-NEXT:   ret { i8 } { i8 2 }
; CHECK:      define void @next() {

define i8 @braces(i8 %"}") { ; } "
  %"; }" = add /* } " ; */ i8 %"}",
    1 ; /* {
  ret i8 %"; }" }
; CHECK:      %"; }" = add i8 %"}", 1
; CHECK-NEXT: ret i8 %"; }"

; Gaps in the numbers close, but a block keeps the number by which a `blockaddress` knows it.
define ptr @gaps(i8 %3) {
  %10 = add i8 %3, s0xF
  %"" = add i8 %10, u0x10
  br label %20
20:
  %30 = load i8, ptr null,align   1
  ret ptr blockaddress(@gaps, %20)
}
; CHECK:      define ptr @gaps(i8 %0) {
; CHECK-NEXT:   %2 = add i8 %0, -1
; CHECK-NEXT:   %3 = add i8 %2, 16
; CHECK-NEXT:   br label %20
; CHECK:      20:
; CHECK-NEXT:   %21 = load i8, ptr null, align 1
; CHECK-NEXT:   ret ptr blockaddress(@gaps, %20)
