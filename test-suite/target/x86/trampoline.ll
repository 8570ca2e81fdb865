; A trampoline fits the room that LLVM's takes, and makes the stack executable.
; REQUIRES: i686, x86-64
; RUN: check() { run-on i686,x86-64 - %S/../../codegen/legalize/Inputs/show.c "$@" | irc-filecheck %s --match-full-lines; }
; RUN: check < %s
; RUN: check -g --dynamic < %s
; RUN: irc-opt -O2 %s | check
; RUN: sed 's/ ccc / fastcc /' %s | check
; RUN: sed 's/ ccc / tailcc /' %s | check
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=EXECUTABLE
; RUN: grep -v 'call void @llvm.init' %s | irc-llc -march=x86-64 | irc-filecheck %s --check-prefix=PLAIN
; EXECUTABLE: .note.GNU-stack,"x"
; PLAIN: .note.GNU-stack,""

declare void @show(i32)
declare void @llvm.init.trampoline(ptr, ptr, ptr)
declare ptr @llvm.adjust.trampoline(ptr)

define internal ccc i32 @scaled(i32 %x, ptr nest %frame, i32 %y) {
  %factor = load i32, ptr %frame
  %product = mul i32 %x, %factor
  %sum = add i32 %product, %y
  store i32 %sum, ptr %frame
  ret i32 %sum
}

define i32 @main() {
  %frame = alloca i32
  %code = alloca [24 x i8], align 16
  %past = getelementptr i8, ptr %code, i32 23
  store i8 77, ptr %past
  call void @llvm.init.trampoline(ptr %code, ptr @scaled, ptr %frame)
  store i32 6, ptr %frame
  %function = call ptr @llvm.adjust.trampoline(ptr %code)
  %result = call ccc i32 %function(i32 7, i32 100)
  ; CHECK: 142
  call void @show(i32 %result)
  %stored = load i32, ptr %frame
  ; CHECK-NEXT: 142
  call void @show(i32 %stored)
  %byte = load volatile i8, ptr %past
  %wide = zext i8 %byte to i32
  ; CHECK-NEXT: 77
  call void @show(i32 %wide)
  ret i32 0
}
