; REQUIRES: x86-64
; RUN: irc-opt -passes=inline -verify-each %s | irc-filecheck %s
; RUN: irc-opt -passes=always-inline %s | irc-filecheck %s --check-prefix=ALWAYS
; RUN: irc-opt -passes=inline --explain -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=EXPLAIN
; RUN: irc-opt -passes=inline %s | run-on x86-64 - --c++
; RUN: irc-opt -O2 -verify-each %s | run-on x86-64 - --c++
target triple = "x86_64-linux-gnu"

@_ZTIi = external constant ptr
@cleaned = global i32 0
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare ptr @__cxa_begin_catch(ptr)
declare i32 @__gxx_personality_v0(...)

define i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

define i32 @forced(i32 %x) alwaysinline {
  ret i32 %x
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @forbidden() noinline {
  ret i32 2
}

define i32 @needs_popcnt() "target-features"="+popcnt" {
  ret i32 3
}

; CHECK-LABEL: define i32 @choices(
; CHECK-NEXT: %y = add i32 %x, %x
; CHECK-NEXT: call i32 @replaceable()
; CHECK-NEXT: call i32 @forbidden()
; CHECK-NEXT: call i32 @needs_popcnt()
; CHECK-NEXT: ret i32 %y
; ALWAYS-LABEL: define i32 @choices(
; ALWAYS-NEXT: %a = call i32 @twice(i32 %x)
; ALWAYS-NOT: @forced
; ALWAYS: ret i32 %a
; EXPLAIN-DAG: inlined `@twice`
; EXPLAIN-DAG: another definition may take its place
; EXPLAIN-DAG: it is `noinline`
; EXPLAIN-DAG: it needs other target features than its caller has
; EXPLAIN-DAG: it calls itself
define i32 @choices(i32 %x) {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @forced(i32 %a)
  %c = call i32 @replaceable()
  %d = call i32 @forbidden()
  %e = call i32 @needs_popcnt()
  ret i32 %b
}

; Too long to inline, unless its argument shows that the long way is not taken.
define i32 @mostly_long(i1 %is_long) {
  br i1 %is_long, label %long, label %short
long:
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  call i32 @forbidden()
  ret i32 0
short:
  ret i32 4
}

; CHECK-LABEL: define i32 @by_argument(
; CHECK-NEXT: call i32 @mostly_long(i1 %c)
; CHECK-NOT: call
; CHECK: ret i32 4
define i32 @by_argument(i1 %c) {
  %a = call i32 @mostly_long(i1 %c)
  %b = call i32 @mostly_long(i1 false)
  ret i32 %b
}

define i32 @overwrites(ptr byval(i32) %copy, ptr %original) {
  store i32 9, ptr %original
  %old = load i32, ptr %copy
  store i32 0, ptr %copy
  ret i32 %old
}

; CHECK-LABEL: define i32 @copies(
; CHECK: call void @llvm.memcpy
; CHECK-NOT: @overwrites
define i32 @copies() {
  %slot = alloca i32
  store i32 5, ptr %slot
  %old = call i32 @overwrites(ptr byval(i32) %slot, ptr %slot)
  %new = load i32, ptr %slot
  %both = mul i32 %old, %new
  ret i32 %both
}

define void @throw() noinline {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define void @cleans_up() personality ptr @__gxx_personality_v0 {
  invoke void @throw() to label %done unwind label %pad
done:
  call void @throw()
  ret void
pad:
  %landing = landingpad { ptr, i32 } cleanup
  store i32 6, ptr @cleaned
  resume { ptr, i32 } %landing
}

; It gets the personality along with the handler.
; CHECK-LABEL: define void @passes_on() personality ptr @__gxx_personality_v0
define void @passes_on() {
  call void @cleans_up()
  ret void
}

; CHECK-LABEL: define i32 @catches(
; CHECK-DAG: invoke void @throw()
; CHECK-DAG: invoke void @throw()
; CHECK-NOT: resume
define i32 @catches() personality ptr @__gxx_personality_v0 {
  invoke void @passes_on() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %landing = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %landing, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  %seen = load i32, ptr @cleaned
  ret i32 %seen
}

define i32 @count_down(i32 %n) {
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 7
more:
  %fewer = sub i32 %n, 1
  %rest = call i32 @count_down(i32 %fewer)
  ret i32 %rest
}

; CHECK-LABEL: define i32 @main(
define i32 @main() {
  %a = call i32 @choices(i32 1)
  %b = call i32 @by_argument(i1 true)
  %c = call i32 @copies()
  %d = call i32 @catches()
  %e = call i32 @count_down(i32 3)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %e
  %wrong = sub i32 %sum, 64
  ret i32 %wrong
}
