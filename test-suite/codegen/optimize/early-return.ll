; A path that returns before any call sets up no frame, and a branch on `and` becomes two branches.
; REQUIRES: all-targets
; RUN: irc-llc -march=mips32 %s -o - | irc-filecheck %s --check-prefix=MIPS
; RUN: run-on all %s | irc-filecheck %s
; CHECK: 0 0 20

@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @abs(i32)

; MIPS-LABEL: guarded:
; MIPS-NOT: $sp
; MIPS: {{beq|bne}} $a0, $zero
; MIPS-NOT: $sp
; MIPS: {{beq|bne}} $a1, $zero
; MIPS: addiu $sp, $sp, -
define i32 @guarded(i32 %a, i32 %b) {
entry:
  %has_a = icmp ne i32 %a, 0
  %has_b = icmp ne i32 %b, 0
  %both = and i1 %has_a, %has_b
  br i1 %both, label %work, label %done
work:
  %size = call i32 @abs(i32 %a)
  %product = mul i32 %size, %b
  br label %done
done:
  %result = phi i32 [0, %entry], [%product, %work]
  ret i32 %result
}

define i32 @main() {
  %first = call i32 @guarded(i32 0, i32 5)
  %second = call i32 @guarded(i32 -4, i32 0)
  %third = call i32 @guarded(i32 -4, i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second, i32 %third)
  ret i32 0
}
