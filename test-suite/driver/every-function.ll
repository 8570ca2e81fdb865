; One run reports the errors of every function, in source order, whichever step finds them.
; RUN: exits 1 irc-opt %s -o %t.none 2>&1 | irc-filecheck %s
; RUN: test ! -e %t.none

; CHECK: every-function.ll:[[@LINE+2]]:
define i8 @first(i8 %x) {
  %same = zext i8 %x to i8
  ret i8 %same
}

; CHECK: every-function.ll:[[@LINE+2]]:
define i8 @second() {
  ret i8 %missing
}

; CHECK: every-function.ll:[[@LINE+2]]:
define i8 @third() {
  ret i16 0
}
