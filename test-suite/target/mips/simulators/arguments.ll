; `main` gets the simulator's arguments, even after a constructor has run, and an empty environment.
; REQUIRES: spim
; RUN: irc-llc -march=mips32 -dialect=spim %s -o %t.s
; RUN: exits 3 spim -file %t.s one two | irc-filecheck %s
; CHECK: first
; CHECK-NEXT: one two (nil) (nil)

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @greet, ptr null }]
@first = private constant [6 x i8] c"first\00"
@format = private constant [13 x i8] c"%s %s %p %p\0A\00"

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define internal void @greet() {
  call i32 @puts(ptr @first)
  ret void
}

define i32 @main(i32 %count, ptr %arguments, ptr %environment) {
  %list = load [4 x ptr], ptr %arguments
  %one = extractvalue [4 x ptr] %list, 1
  %two = extractvalue [4 x ptr] %list, 2
  %end = extractvalue [4 x ptr] %list, 3
  %variable = load ptr, ptr %environment
  call i32 (ptr, ...) @printf(ptr @format, ptr %one, ptr %two, ptr %end, ptr %variable)
  ret i32 %count
}
