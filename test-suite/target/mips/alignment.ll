; A stack that is aligned to more than the ABI's 8 bytes, by an attribute or for the whole module.
; REQUIRES: mips
; RUN: run-on mips %s
; RUN: (cat %s; echo '!llvm.module.flags = !{!{i32 1, !"override-stack-alignment", i32 64}}') | irc-llc -march=mips | irc-filecheck %s
; CHECK-LABEL: main:
; CHECK: addiu $sp, $sp, -128

define i32 @low_bits() noinline {
  %sp = call i32 asm sideeffect "andi $0, $$sp, 127", "=r"()
  ret i32 %sp
}

define i32 @fixed(i32 %a, i32 %b, i32 %c, i32 %d, i32 %on_stack) alignstack(128) {
  %local = alloca i32
  store volatile i32 %on_stack, ptr %local
  %bits = call i32 @low_bits()
  %kept = load volatile i32, ptr %local
  %r = or i32 %bits, %kept
  ret i32 %r
}

define i32 @growing(i32 %n) alignstack(128) {
  %room = alloca i8, i32 %n
  store volatile i8 0, ptr %room
  %r = call i32 @low_bits()
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @fixed(i32 1, i32 1, i32 1, i32 1, i32 0)
  %b = call i32 @growing(i32 24)
  %r = or i32 %a, %b
  ret i32 %r
}
