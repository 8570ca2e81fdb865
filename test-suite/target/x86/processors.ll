; Each function gets its own processor's instructions. One that names none gets what all the others have.
; REQUIRES: i686, qemu-i386
; RUN: irc-llc -march=x86 -relocation-model=static %s -o %t.s
; RUN: irc-filecheck %s < %t.s
; RUN: i686-linux-gnu-gcc -nostdlib -static %t.s -o %t
; RUN: exits 42 qemu-i386 -cpu 486 %t
; RUN: irc-llc -march=x86 -mcpu=pentium4 %s -o - | irc-filecheck %s --check-prefix=FLAG

; CHECK-LABEL: newer:
; CHECK: popcntl
; CHECK: addsd
define double @newer(i32 %a, double %x) "target-cpu"="nehalem" {
  %ones = call i32 @llvm.ctpop(i32 %a)
  %y = sitofp i32 %ones to double
  %sum = fadd double %x, %y
  ret double %sum
}

; CHECK-LABEL: by_feature:
; CHECK: mulsd
define double @by_feature(double %x) "target-cpu"="i486" "target-features"="+sse4.1" {
  %square = fmul double %x, %x
  ret double %square
}

; CHECK-LABEL: older:
; CHECK-NOT: {{xmm|cmov|fucomip|mfence|prefetch}}
; FLAG-LABEL: older:
; FLAG: fucompp
define i32 @older(double %x, half %h, ptr %p) "target-cpu"="i486" {
  fence seq_cst
  call void @llvm.prefetch(ptr %p, i32 0, i32 3, i32 1)
  %wide = fpext half %h to double
  %less = fcmp olt double %x, %wide
  %whole = fptosi double %x to i32
  %r = select i1 %less, i32 %whole, i32 0
  ret i32 %r
}

; FLAG-LABEL: _start:
; FLAG: divsd
@dividend = global double 85.0

define void @_start() nounwind {
  %x = load volatile double, ptr @dividend
  %y = fdiv double %x, 2.0
  %r = call i32 @older(double %y, half 43.0, ptr @dividend)
  call void asm sideeffect "int $$0x80", "{eax},{ebx}"(i32 1, i32 %r)
  unreachable
}
