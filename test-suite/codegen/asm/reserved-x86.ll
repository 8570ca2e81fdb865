; A statement may overwrite the frame pointer or use it as an operand, and the code goes on.
; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s | irc-filecheck %s
; CHECK: a // b 42

; RUN: sed 's/~{tmm0}/~{tmm9}/' %s | exits 1 irc-llc -march=x86-64 2>&1 | irc-filecheck %s --check-prefix=UNKNOWN
; UNKNOWN: this statement clobbers `tmm9`, which is no register of the target

module asm ".data // the next line's slashes are text"
module asm "format: .asciz \22a // b %d\5Cn\22"
@format = external hidden global i8
declare i32 @printf(ptr, ...)

; The frame pointer is needed only after the statements.
define i32 @framed(i32 %n) noinline {
  %local = alloca i32
  store i32 30, ptr %local
  %a = call i32 asm sideeffect "xorl %ebp, %ebp // it's gone\0Amovl $1, $0", "=r,*m,~{bp},~{xmm16},~{k0},~{tmm0},~{st(1)},~{mm7},~{cc}"(ptr elementtype(i32) %local)
  %b = call i32 asm sideeffect "addl $2, $0", "={ebp},0,r"(i32 %a, i32 %n)
  %room = alloca i32, i32 %n
  store volatile i32 %b, ptr %room
  %r = load volatile i32, ptr %room
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @framed(i32 12)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r)
  ret i32 0
}
