; `$gp` is right in and after functions that do not start with irc's own instructions, or that leave by `musttail`.
; REQUIRES: mips, mipsel
; RUN: run-on mips,mipsel --dynamic %s --exit=21 -- -pie

; The word in a comment or a name changes nothing: calls within the module still trust `$gp`.
; RUN: sed '/= musttail call/s/musttail//' %s | irc-llc -march=mips | irc-filecheck %s
; CHECK-LABEL: trusting:
; CHECK-NOT: lw $gp
; CHECK: .size

@seven = global i32 7
declare i32 @abs(i32)

; The data is a branch over one word.
define dso_local i32 @with_data() prologue [3 x i32] [i32 u0x10000002, i32 0, i32 -1] {
  %r = load volatile i32, ptr @seven
  ret i32 %r
}

define dso_local i32 @bare() naked {
  call void asm sideeffect "li $$2, 7\0Amove $$28, $$0\0Ajr $$31", "~{$28}"()
  unreachable
}

define dso_local i32 @leaves(i32 %a) {
  %r = musttail call i32 @abs(i32 %a)
  ret i32 %r
}

define dso_local i32 @trusting() {
  %a = call i32 @leaves(i32 0)
  %b = load volatile i32, ptr @seven
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @bare()
  %b = call i32 @with_data()
  %c = call i32 @trusting()
  %sum = add i32 %a, %b
  %r = add i32 %sum, %c
  ret i32 %r
}
