; Every pair in a file is checked, and half a pair is a mistake unless it is a helper.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s
; CHECK: @tgt: proved
; CHECK-NEXT: @tgt.next: wrong
; CHECK: 1 proved, 0 unknown, 1 wrong

; RUN: sed 's/@tgt\.next/@other/' %s | exits 2 irc-prove 2>&1 | irc-filecheck %s --check-prefix=SOURCE
; SOURCE: error: the file defines `@src.next` but not `@tgt.next`
; RUN: sed 's/@src\.next/@other/' %s | exits 2 irc-prove 2>&1 | irc-filecheck %s --check-prefix=TARGET
; TARGET: error: the file defines `@tgt.next` but not `@src.next`

define i8 @src(i8 %x) {
  ret i8 %x
}
define i8 @tgt(i8 %x) {
  ret i8 %x
}

define i8 @src.next(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i8 @tgt.next(i8 %x) {
  ret i8 %x
}

define void @src_helper() {
  ret void
}
define void @caller() {
  call void @src_helper()
  ret void
}
