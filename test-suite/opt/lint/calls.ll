; Calls and returns that are undefined, or mistaken, whenever they run.
; RUN: irc-opt -passes=lint -disable-output %s 2>&1 | irc-filecheck %s --implicit-check-not=warning:

@variable = global i32 0

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @strict(i32 noundef, ptr nonnull noundef)

define void @callee(i32) {
  ret void
}

; The verifier's warning is the only one.
define void @direct() {
; CHECK: warning: `@callee` is called as `void (i64)`, which is not its type
  call void @callee(i64 1)
  ret void
}

define void @callees() {
  %pointer = alloca ptr
  store ptr @callee, ptr %pointer
  %known = load ptr, ptr %pointer
; CHECK: warning: {{.*}} this calls `@callee` as `void (i64)`, but it is defined as `void (i32)`
  call void %known(i64 1)
; CHECK: warning: {{.*}} this calls `@callee` with another calling convention than its own
  call fastcc void %known(i32 1)
; CHECK: warning: {{.*}} this calls a null pointer
  call void null()
  ret void
}

define void @arguments() {
; CHECK: warning: {{.*}} argument 1 is poison, but is marked `noundef`
  call void @strict(i32 poison, ptr @variable)
; CHECK: warning: {{.*}} argument 2 is null, but is marked `nonnull noundef`
  call void @strict(i32 1, ptr null)
; CHECK: warning: {{.*}} this assumes what is always false
  call void @llvm.assume(i1 false)
; CHECK: warning: {{.*}} this frees `@variable`, which is not on the heap
  call void @free(ptr @variable)
  %block = call ptr @malloc(i64 8)
  %middle = getelementptr i8, ptr %block, i32 4
; CHECK: warning: {{.*}} this frees offset 4 of a heap block
  call void @free(ptr %middle)
  ret void
}

define noundef i32 @result() {
; CHECK: warning: {{.*}} the result is undef, but is marked `noundef`
  ret i32 undef
}

define void @ending() noreturn {
; CHECK: warning: {{.*}} this returns from a function that is `noreturn`
  ret void
}

define ptr @dangling(i32 %index) {
  %array = alloca [4 x i32]
  %place = getelementptr i32, ptr %array, i32 %index
; CHECK: warning: this returns the address of a stack slot
  ret ptr %place
}
