; A collector finds each root, with its metadata, in the chain of records. A record leaves the chain however its
; function is left.

; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/collector.cpp | irc-filecheck %s
; RUN: irc-opt -O2 %s | run-on all - %S/Inputs/collector.cpp | irc-filecheck %s

; A root starts as null, and those with metadata come first.
; CHECK: {{^}}[pair=- -]{{ $}}
; CHECK-NEXT: {{^}}[b] [pair=- a]
; CHECK-NEXT: {{^}}[b] [pair=- a]
; The exception passed a function with no landing pad, and one whose pad catches another type.
; CHECK-NEXT: {{^}}[pair=- a]
; A `musttail` call leaves first.
; CHECK-NEXT: (none)
; CHECK-NEXT: (none)

; RUN: sed 's/%%held = alloca ptr/%%held = alloca ptr, i32 2/' %s | not irc-llc -o - 2>&1 | irc-filecheck %s --check-prefix=BAD
; BAD: error: `llvm.gcroot` takes an `alloca` of one value, and a constant pointer

@a = constant [2 x i8] c"a\00"
@b = constant [2 x i8] c"b\00"
@pair = constant [5 x i8] c"pair\00"
@_ZTIc = external constant ptr

declare void @llvm.gcroot(ptr, ptr)
declare void @llvm.gcwrite(ptr, ptr, ptr)
declare ptr @llvm.gcread(ptr, ptr)
declare void @collect()
declare void @throw_int()
declare i32 @__gxx_personality_v0(...)

define void @inner(ptr %then) gc "shadow-stack" {
  %held = alloca ptr
  call void @llvm.gcroot(ptr %held, ptr null)
  call void @llvm.gcwrite(ptr @b, ptr null, ptr %held)
  tail call void %then()
  ret void
}

define void @collect_and_throw() {
  call void @collect()
  call void @throw_int()
  ret void
}

define void @throwing() {
  call void @inner(ptr @collect_and_throw)
  ret void
}

define void @catches_char() gc "shadow-stack" personality ptr @__gxx_personality_v0 {
  %unused = alloca ptr
  call void @llvm.gcroot(ptr %unused, ptr null)
  invoke void @throw_int() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIc
  resume { ptr, i32 } %exception
}

declare void @swallow(ptr)

define void @outer() gc "shadow-stack" {
  %plain = alloca ptr
  %described = alloca ptr
  call void @llvm.lifetime.start.p0(ptr %plain)
  call void @llvm.gcroot(ptr %plain, ptr null)
  call void @llvm.gcroot(ptr %described, ptr @pair)
  call void @collect()
  store ptr @a, ptr %plain
  %same = call ptr @llvm.gcread(ptr null, ptr %plain)
  store ptr %same, ptr %plain
  call void @inner(ptr @collect)
  call void @swallow(ptr @throwing)
  call void @swallow(ptr @catches_char)
  call void @collect()
  musttail call void @collect()
  ret void
}

define i32 @main() {
  call void @outer()
  call void @collect()
  ret i32 0
}
