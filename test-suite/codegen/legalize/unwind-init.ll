; `__builtin_unwind_init` saves every callee-saved register.
; REQUIRES: all-targets
; RUN: run-on all %s
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=X64
; RUN: irc-opt -O2 %s | irc-llc -march=mips | irc-filecheck %s --check-prefix=MIPS
; X64:  pushq %rbx
; X64:  pushq %r15
; MIPS: sw $s0
; MIPS: sw $s7
; MIPS: sdc1 $f30

define i32 @main(i32 %count) {
  call void @llvm.eh.unwind.init()
  %status = sub i32 %count, 1
  ret i32 %status
}
