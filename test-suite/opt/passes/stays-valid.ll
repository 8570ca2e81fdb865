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
