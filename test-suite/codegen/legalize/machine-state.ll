; Intrinsics that look at the thread, the stack and the clock, and those that stand for a runtime's routines.

; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/machine-state.c
; RUN: irc-opt -O2 %s | run-on all - %S/Inputs/machine-state.c

; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; CHECK-LABEL: saves_all:
; CHECK-DAG: pushq %rbx
; CHECK-DAG: pushq %r15
; CHECK-LABEL: cycles:
; CHECK: rdtsc

declare void @takes_many(ptr, ...)

define ptr @thread() {
  %pointer = call ptr @llvm.thread.pointer()
  ret ptr %pointer
}

; Zero if the offset leads from the stack pointer to the array, past the room for a call's arguments.
define i32 @misses_array(i32 %size) {
  %array = alloca i8, i32 %size
  %top = call ptr @llvm.stacksave()
  %offset = call i32 @llvm.get.dynamic.area.offset.i32()
  call void (ptr, ...) @takes_many(ptr %array, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  %from = ptrtoint ptr %top to i32
  %to = ptrtoint ptr %array to i32
  %found = add i32 %from, %offset
  %error = sub i32 %found, %to
  ret i32 %error
}

define void @saves_all() {
  call void @llvm.eh.unwind.init()
  ret void
}

define i64 @cycles() {
  %count = call i64 @llvm.readcyclecounter()
  ret i64 %count
}

define void @fill(ptr %to, i32 %count) {
  call void @llvm.experimental.memset.pattern(ptr %to, i16 4660, i32 %count, i1 false)
  ret void
}

define ptr @copy_and_retain(ptr %to, ptr %from) {
  call void @llvm.memcpy.element.unordered.atomic(ptr align 2 %to, ptr align 2 %from, i32 4, i32 2)
  %kept = call ptr @llvm.objc.retain(ptr %to)
  ret ptr %kept
}
