; Each function gets its own processor's instructions. One that names none gets what all the others have.
; REQUIRES: mips
; RUN: irc-llc -march=mips %s -o %t.s
; RUN: irc-filecheck %s < %t.s
; RUN: mips-linux-gnu-gcc -nostdlib -static -fno-pic -mno-abicalls %t.s -o %t
; RUN: exits 254 qemu-mips -cpu 4Kc %t

; `-mcpu` is a limit for all of them.
; RUN: sed 's/+dsp,//; /addq/d' %s | irc-llc -march=mips -mcpu=mips2 | irc-filecheck %s --check-prefix=LIMIT
; LIMIT-NOT: {{seb|mul	}}
; RUN: exits 1 irc-llc -march=mips -relocation-model=pic %s -o - 2>&1 | irc-filecheck %s --check-prefix=PIC
; PIC: cannot compile the feature `+noabicalls` without -relocation-model=static

; CHECK: .module arch=mips32{{$}}
; CHECK-NOT: abicalls
; CHECK-LABEL: newer:
; CHECK: seb
define i32 @newer(i32 %a) "target-cpu"="mips32" "target-features"="+dsp,+mips32r2" {
  call void asm sideeffect "addq.ph $$2, $$2, $$2", "~{$2}"()
  %low = trunc i32 %a to i8
  %r = sext i8 %low to i32
  ret i32 %r
}

; CHECK-LABEL: unfused:
; CHECK-NOT: madd
define double @unfused(double %x) "target-cpu"="mips32r2" "target-features"="+nomadd4" {
  %r = call double @llvm.fmuladd(double %x, double %x, double %x)
  ret double %r
}

; CHECK-LABEL: single:
; CHECK: mul.s
; CHECK: __extendsfdf2
; CHECK: __adddf3
define double @single(float %x, double %y) "target-features"="+single-float" {
  %square = fmul float %x, %x
  %wide = fpext float %square to double
  %r = fadd double %wide, %y
  ret double %r
}

define void @__extendsfdf2() { unreachable }
define void @__adddf3() { unreachable }

; CHECK-LABEL: older:
; CHECK-NOT: seb
define i32 @older(i32 %a) "target-cpu"="mips32" "target-features"="+noabicalls" "long-call" {
  %low = trunc i32 %a to i8
  %r = sext i8 %low to i32
  ret i32 %r
}

define i32 @near(i32 %a) "short-call" {
  ret i32 %a
}

; CHECK-LABEL: far_calls:
; CHECK: jal near
; CHECK: jalr $t9
define i32 @far_calls(i32 %a) "target-features"="+long-calls" {
  %b = call i32 @near(i32 %a)
  %r = call i32 @swapped(i32 %b)
  ret i32 %r
}

define i32 @swapped(i32 %a) {
  %r = call i32 @llvm.bswap(i32 %a)
  ret i32 %r
}

; CHECK-LABEL: __start:
; CHECK: jal far_calls
; CHECK: jalr $t9
define void @__start() {
  %a = call i32 @far_calls(i32 u0xfe010000)
  %r = call i32 @older(i32 %a)
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 4001, i32 %r)
  unreachable
}
