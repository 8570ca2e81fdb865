; The course library is the same in SPIM and, through -emit-runtime, on every target.
; REQUIRES: spim, all-targets
; RUN: printf ' -42x 3 1 -2 3\r\n0x1.8p1 2 0.1 -4' > %t.input
; RUN: run-spim %s -O0 < %t.input | irc-filecheck %s
; RUN: run-spim %s -asm-verbose < %t.input | irc-filecheck %s
; RUN: for target in mips mipsel i686 x86-64; do \
; RUN:   irc-llc -emit-runtime -mtriple=${target/-/_}-linux-gnu -o %t.s; \
; RUN:   run-on $target %s %t.s -O2 --stdin=%t.input | irc-filecheck %s; \
; RUN: done
; CHECK: -42x3: 1 -2 3
; CHECK-NEXT: 0x1.8p+1 then 2: 0x1.99999ap-4 -0x1p+2
; CHECK-NEXT: -1

@then = private constant [7 x i8] c" then \00"

declare i32 @getint()
declare i32 @getch()
declare float @getfloat()
declare i32 @getarray(ptr)
declare i32 @getfarray(ptr)
declare void @putint(i32)
declare void @putch(i32)
declare void @putfloat(float)
declare void @putarray(i32, ptr)
declare void @putfarray(i32, ptr)
declare void @putstr(ptr)
declare void @starttime()
declare void @stoptime()

define i32 @main() {
  %array = alloca [4 x i32]
  call void @starttime()
  %int = call i32 @getint()
  call void @putint(i32 %int)
  %char = call i32 @getch()
  call void @putch(i32 %char)
  %ints = call i32 @getarray(ptr %array)
  call void @putarray(i32 %ints, ptr %array)
  %float = call float @getfloat()
  call void @putfloat(float %float)
  call void @putstr(ptr @then)
  %floats = call i32 @getfarray(ptr %array)
  call void @putfarray(i32 %floats, ptr %array)
  %end = call i32 @getch()
  call void @putint(i32 %end)
  call void @stoptime()
  ret i32 0
}
