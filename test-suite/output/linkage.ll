; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/other-linkage.ll | irc-filecheck %s
; RUN: run-on all %s %S/Inputs/other-linkage.ll --dynamic -O2 | irc-filecheck %s
; CHECK: early
; CHECK-NEXT: late
; CHECK-NEXT: weak 2, common 3, missing 1, same 1, constructed 1, alias 5, prefix 6, asm 7
; CHECK-NEXT: late
; CHECK-NEXT: early

module asm ".data"
module asm ".globl from_asm"
module asm ".p2align 2"
module asm "from_asm: .long 7"

$inline = comdat any
$instance = comdat any

@format = private constant [86 x i8] c"weak %d, common %d, missing %d, same %d, constructed %d, alias %d, prefix %d, asm %d\0A\00"
@early.text = private constant [6 x i8] c"early\00"
@late.text = private constant [5 x i8] c"late\00"
@tentative = common global i32 0
@instance = linkonce_odr global i32 0, comdat
@from_asm = external hidden global i32
@renamed = alias i32 (), ptr @five
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @construct, ptr @instance },
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null },
  { i32, ptr, ptr } { i32 1000, ptr @late, ptr null }]

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare extern_weak void @missing()
declare ptr @their_inline()

define internal void @early() {
  call i32 @puts(ptr @early.text)
  ret void
}

define internal void @late() {
  call i32 @puts(ptr @late.text)
  ret void
}

define internal void @construct() comdat($instance) {
  %old = load i32, ptr @instance
  %new = add i32 %old, 1
  store i32 %new, ptr @instance
  ret void
}

define weak i32 @overridden() {
  ret i32 1
}

define linkonce_odr ptr @inline() comdat {
  ret ptr @inline
}

define internal i32 @five() prefix i32 6 {
  ret i32 5
}

define i32 @main() {
  %weak = call i32 @overridden()
  %common = load i32, ptr @tentative
  %is.missing = icmp eq ptr @missing, null
  %missing = zext i1 %is.missing to i32
  %theirs = call ptr @their_inline()
  %is.same = icmp eq ptr %theirs, @inline
  %same = zext i1 %is.same to i32
  %constructed = load i32, ptr @instance
  %alias = call i32 @renamed()
  %prefix = load i32, ptr getelementptr (i32, ptr @five, i32 -1)
  %asm = load i32, ptr @from_asm
  call i32 (ptr, ...) @printf(ptr @format, i32 %weak, i32 %common, i32 %missing, i32 %same, i32 %constructed, i32 %alias, i32 %prefix, i32 %asm)
  ret i32 0
}
