; Rare forms that the passes must leave valid.
; REQUIRES: opt-22
; RUN: irc-opt -O2 %s | opt-22 -passes=verify -S | irc-filecheck %s

; CHECK: @alias = available_externally alias
@alias = available_externally alias i32 (), ptr @aliased
@cell = global ptr @alias

define available_externally i32 @aliased() {
  ret i32 1
}

declare i32 @__gxx_personality_v0(...)
declare void @may_throw()
declare ptr @malloc(i64)
declare i32 @llvm.experimental.deoptimize.i32(...)

define internal void @cleans_up() personality ptr @__gxx_personality_v0 {
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  store volatile ptr null, ptr @cell
  resume { ptr, i32 } %exception
}

; The `invoke` unwinds to its own block.
; CHECK-LABEL: @retries(
; CHECK-NOT: @cleans_up
define i32 @retries() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %tries = phi i32 [ 0, %entry ], [ %more, %pad ]
  %exception = landingpad { ptr, i32 } catch ptr null
  %more = add i32 %tries, 1
  invoke void @cleans_up() to label %done unwind label %pad
done:
  %result = phi i32 [ 0, %entry ], [ %more, %pad ]
  ret i32 %result
}

define internal ptr @allocate(i32 %unused, i64 %size) noinline {
  %block = call ptr @malloc(i64 %size)
  ret ptr %block
}

; CHECK-LABEL: @numbers_an_argument(
; CHECK-NEXT: @allocate(i64 %size){{$}}
define ptr @numbers_an_argument(i32 %unused, i64 %size) {
  %block = call ptr @allocate(i32 %unused, i64 %size) allocsize(1)
  ret ptr %block
}

; CHECK-LABEL: @deoptimizes(
; CHECK: @llvm.experimental.deoptimize
; CHECK-NEXT: ret i32
define i32 @deoptimizes(i1 %which) {
  br i1 %which, label %left, label %right
left:
  %x = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %x
right:
  %y = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %y
}

@kept = global i32 0
@port = global i32 0

; Two edges from one block, with so many stores before them that only one search for `@kept` is within the budget.
; CHECK-LABEL: @repeats_an_edge(
; CHECK-NOT: load
define i32 @repeats_an_edge(i32 %x, i1 %which) {
entry:
  store i32 1, ptr @kept
  br i1 %which, label %other, label %choose
other:
  store i32 2, ptr @kept
  br label %join
choose:
  store volatile i32 0, ptr @port
  store volatile i32 1, ptr @port
  store volatile i32 2, ptr @port
  store volatile i32 3, ptr @port
  store volatile i32 4, ptr @port
  store volatile i32 5, ptr @port
  store volatile i32 6, ptr @port
  store volatile i32 7, ptr @port
  store volatile i32 8, ptr @port
  store volatile i32 9, ptr @port
  store volatile i32 10, ptr @port
  store volatile i32 11, ptr @port
  switch i32 %x, label %out [
    i32 0, label %join
    i32 3, label %join
  ]
join:
  %value = load i32, ptr @kept
  ret i32 %value
out:
  ret i32 0
}
