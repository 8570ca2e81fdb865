; A function that cannot trust its caller's stack aligns its own, and spills vectors without assuming anything.
; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s
; RUN: sed 's/ "stackrealign" {/ {/' %s | cat - %S/Inputs/word-aligned.ll | run-on i686 -
; RUN: sed 's/ "stackrealign" {/ {/' %s | irc-llc -mtriple=i686-unknown-none-elf -o %t.s
; RUN: run-on i686 %t.s -O0

@vector = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>, align 16
@wrong = global i32 0

define internal void @expect(ptr %p, i32 %mask) noinline {
  %address = ptrtoint ptr %p to i32
  %hidden = call i32 asm "", "=r,0"(i32 %address)
  %low = and i32 %hidden, %mask
  atomicrmw or ptr @wrong, i32 %low monotonic
  ret void
}

define void @callback() noinline "stackrealign" {
  %local = alloca <4 x i32>, align 16
  %held = load volatile <4 x i32>, ptr @vector
  call void @expect(ptr %local, i32 15)
  %other = load volatile <4 x i32>, ptr @vector
  %sum = add <4 x i32> %other, %held
  store volatile <4 x i32> %sum, ptr %local
  ret void
}

; Reports where the caller put its first stack argument.
define void @first_on_stack(ptr byval([8 x i8]) align 4 %p) noinline {
  call void @expect(ptr %p, i32 127)
  ret void
}

define void @strict(i32 %n) noinline alignstack(128) {
  call void @first_on_stack(ptr byval([8 x i8]) align 4 @vector)
  %room = alloca i8, i32 %n
  store volatile i8 0, ptr %room
  call void @first_on_stack(ptr byval([8 x i8]) align 4 @vector)
  ret void
}

@block = global [128 x i8] zeroinitializer, align 128

define void @by_argument() noinline {
  call void @first_on_stack(ptr byval([8 x i8]) align 128 @block)
  ret void
}

define i32 @main() {
  call void asm sideeffect alignstack "push ${0:q}\0Acall *${0:q}\0Apop ${0:q}", "{bx},~{ax},~{cx},~{dx},~{si},~{di},~{r8},~{r9},~{r10},~{r11},~{xmm0},~{xmm1},~{memory}"(ptr @callback)
  call void @strict(i32 20)
  call void @by_argument()
  %room = alloca i8, i32 ptrtoint (ptr getelementptr (i8, ptr null, i32 48) to i32)
  call void @strict(i32 36)
  call void @by_argument()
  %r = load i32, ptr @wrong
  ret i32 %r
}
