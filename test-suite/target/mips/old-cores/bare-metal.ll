; With +noabicalls, code needs no loader and no GOT, and leaves $gp alone.
; REQUIRES: mips
; RUN: irc-llc -march=mips -mcpu=mips1 -mattr=+noabicalls -relocation-model=static %s -o %t.s
; RUN: mips-linux-gnu-as --fatal-warnings %t.s -o %t.o
; RUN: mips-linux-gnu-ld -e start %t.o -o %t
; RUN: mips-linux-gnu-objdump -dp %t | irc-filecheck %s --implicit-check-not=gp --implicit-check-not=PIC
; RUN: exits 42 qemu-mips %t
; RUN: not irc-llc -march=mips -mattr=+noabicalls %s -o %t.s 2>&1 | irc-filecheck %s --check-prefix=MODEL
; CHECK: [mips1]
; MODEL: +noabicalls needs -relocation-model=static

@small = global i32 40
@callback = global ptr @two

define i32 @two() {
  ret i32 2
}

define void @start() {
  %value = load i32, ptr @small
  %callee = load ptr, ptr @callback
  %more = call i32 %callee()
  %sum = add i32 %value, %more
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 4001, i32 %sum)
  unreachable
}
