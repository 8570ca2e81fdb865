; Offsets past 16 bits go through $at.
; REQUIRES: mips, mipsel
; RUN: irc-llc -march=mips32 %s -o - | irc-filecheck %s --check-prefix=ASM
; RUN: run-on mips,mipsel %s | irc-filecheck %s
; CHECK: 7 2.5 5

@format = private constant [10 x i8] c"%d %g %d\0A\00"
declare i32 @printf(ptr, ...)

; ASM-LABEL: roomy:
; ASM: addu $sp, $sp, $at
; ASM: addu $at, $at, $sp
define void @roomy(i32 %a, i32 %b, i32 %c, i32 %d, i32 %on_stack) {
  %words = alloca [20000 x i32]
  %reals = alloca [30000 x double]
  %word = getelementptr i8, ptr %words, i32 79001
  %real = getelementptr double, ptr %reals, i32 29999
  store volatile i32 7, ptr %word, align 1
  store volatile double 2.5, ptr %real
  %first = load volatile i32, ptr %word, align 1
  %second = load volatile double, ptr %real
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, double %second, i32 %on_stack)
  ret void
}

define i32 @main() {
  call void @roomy(i32 1, i32 2, i32 3, i32 4, i32 5)
  ret i32 0
}
