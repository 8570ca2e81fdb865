; Calls within the module skip the set-up of $gp, and calls out of it restore $gp. gcc's code calls back in.
; REQUIRES: mips, mipsel
; RUN: irc-llc -march=mips32 %s -o - | irc-filecheck %s --check-prefix=PIC
; RUN: irc-llc -march=mips32 -relocation-model=static %s -o - | irc-filecheck %s --check-prefix=STATIC
; RUN: run-on mips,mipsel %s %S/Inputs/apply.c | irc-filecheck %s
; RUN: run-on mips,mipsel %s %S/Inputs/apply.c --dynamic | irc-filecheck %s
; RUN: run-on mips,mipsel %s %S/Inputs/apply.c -relocation-model=static | irc-filecheck %s
; RUN: run-on mips,mipsel %s %S/Inputs/apply.c -relocation-model=static --dynamic -- -no-pie | irc-filecheck %s
; CHECK: 23 13

@step = internal global i32 10
@format = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @apply_twice(ptr, i32)

; PIC-LABEL: advance:
; PIC:      lui $gp, %hi(_gp_disp)
; PIC-NEXT: addiu $gp, $gp, %lo(_gp_disp)
; PIC-NEXT: addu $gp, $gp, $t9
; PIC-NEXT: [[ENTRY:.*]]:
; PIC-NEXT: lw [[PAGE:.*]], %got(step)($gp)
; PIC-NEXT: lw {{.*}}, %lo(step)([[PAGE]])
; STATIC-LABEL: advance:
; STATIC-NOT: $gp
; STATIC: lui {{.*}}, %hi(step)
define internal i32 @advance(i32 %value) {
  %step = load i32, ptr @step
  %sum = add i32 %value, %step
  ret i32 %sum
}

; PIC-LABEL: main:
; PIC: lw $t9, %call16(apply_twice)($gp)
; PIC: lw $gp, {{[0-9]+}}($sp)
; PIC: lw $t9, %got([[ENTRY]])($gp)
; PIC-NOT: lw $gp
; PIC: lw $t9, %call16(printf)($gp)
; STATIC-LABEL: main:
; STATIC: jal apply_twice
; STATIC: jal advance
define i32 @main() {
  %twice = call i32 @apply_twice(ptr @advance, i32 3)
  %once = call i32 @advance(i32 3)
  call i32 (ptr, ...) @printf(ptr @format, i32 %twice, i32 %once)
  ret i32 0
}
