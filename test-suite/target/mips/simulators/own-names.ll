; A program may build C's names on the course library, which never calls them back.
; REQUIRES: spim, x86-64, mips
; RUN: echo 'x 7' > %t.input
; RUN: run-spim %s < %t.input | irc-filecheck %s
; RUN: irc-llc -emit-runtime -march=x86-64 -o %t.x86.s
; RUN: run-on x86-64 %s %t.x86.s --stdin=%t.input | irc-filecheck %s
; RUN: irc-llc -emit-runtime -march=mips -o %t.mips.s
; RUN: run-on mips %s %t.mips.s --stdin=%t.input --dynamic | irc-filecheck %s
; CHECK: xx81: 7

; In a simulator it may also replace a course routine that others use.
; RUN: sed 's/^declare void @putint.*/define void @putint(i32) { ret void }/' %s > %t.ll
; RUN: run-spim %t.ll < %t.input | irc-filecheck %s --check-prefix=OWN
; OWN: xx1: 7

@clock = global i32 1

declare i32 @getch()
declare i32 @getint()
declare void @putch(i32)
declare void @putint(i32)
declare void @putarray(i32, ptr)
declare void @starttime()

define i32 @getchar() {
  %char = call i32 @getch()
  ret i32 %char
}

define void @putchar(i32 %char) {
  call void @putch(i32 %char)
  call void @putch(i32 %char)
  ret void
}

define i32 @scanf() {
  %number = call i32 @getint()
  ret i32 %number
}

define void @printf(i32 %number) {
  %step = load i32, ptr @clock
  %more = add i32 %number, %step
  call void @putint(i32 %more)
  ret void
}

define i32 @main() {
  %array = alloca i32
  call void @starttime()
  %char = call i32 @getchar()
  call void @putchar(i32 %char)
  %number = call i32 @scanf()
  call void @printf(i32 %number)
  store i32 %number, ptr %array
  call void @putarray(i32 1, ptr %array)
  ret i32 0
}
