; Code that looks as if a pass could do more with it than is right.
; REQUIRES: x86-64
; RUN: irc-opt -O2 -verify-each %s | run-on x86-64 - | irc-filecheck %s
; RUN: irc-opt -passes=simplify,ipsccp,deadargelim,gvn,loop-unroll,indvars,globaldce -verify-each %s | run-on x86-64 - | irc-filecheck %s
; RUN: irc-opt -passes=function-attrs,inline -verify-each %s | irc-filecheck %s --check-prefix=TEXT
; RUN: irc-opt -passes='thinlto-pre-link<O2>' %s | run-on x86-64 - | irc-filecheck %s
target triple = "x86_64-linux-gnu"

@format = private constant [7 x i8] c"%s %d\0A\00"
@zero = global i32 0
@seen = global i64 0
@cell = global i32 1
@kept = global ptr null

declare i32 @printf(ptr, ...)

; The walk asks what `%same` points to, across the back edge, before it folds that to `%slot`.
; CHECK: wrapped 50
@wrapped.name = private constant [8 x i8] c"wrapped\00"
define i32 @wrapped(ptr %p) noinline {
entry:
  %slot = alloca [4 x i32]
  store i32 0, ptr %slot
  %first = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %extra = load i32, ptr %p
  %fat = insertvalue { ptr, i64 } poison, ptr %slot, 0
  %same = extractvalue { ptr, i64 } %fat, 0
  %old = load i32, ptr %slot
  %new = add i32 %old, 1
  store i32 %new, ptr %same
  %sum = add i32 %i, %extra
  %next = add i32 %sum, 1
  %more = icmp ult i32 %next, 50
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}

; The same, through a phi.
; CHECK-NEXT: merged 2
@merged.name = private constant [7 x i8] c"merged\00"
define i32 @merged(ptr %p) noinline {
entry:
  %slot = alloca i32
  br label %loop
loop:
  %either = phi ptr [ %p, %entry ], [ %same, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %either
  %fat = insertvalue { ptr, i64 } poison, ptr %slot, 0
  %same = extractvalue { ptr, i64 } %fat, 0
  store i32 2, ptr %slot
  %value = load i32, ptr %either
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 50
  br i1 %more, label %loop, label %done
done:
  ret i32 %value
}

; Once its parameter is a constant, `@set` writes more than argument memory.
; CHECK-NEXT: passed 7
@passed.name = private constant [7 x i8] c"passed\00"
define internal void @set(ptr %p) noinline nounwind willreturn memory(argmem: write) {
  store i32 7, ptr %p
  ret void
}

define i32 @passed() noinline {
  store i32 1, ptr @cell
  call void @set(ptr @cell) memory(argmem: write)
  %value = load i32, ptr @cell
  ret i32 %value
}

; `%i <= %last` is not `%i != %last + 1` where that wraps to the start.
; CHECK-NEXT: endless 50
@endless.name = private constant [8 x i8] c"endless\00"
define i32 @endless(i32 %last) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store volatile i32 %i, ptr @cell
  %copy = load volatile i32, ptr @cell
  %is_enough = icmp eq i32 %copy, 50
  br i1 %is_enough, label %done, label %latch
latch:
  %next = add nuw i32 %i, 1
  %more = icmp ule i32 %i, %last
  br i1 %more, label %loop, label %done
done:
  ret i32 %copy
}

; A step that is zero in 32 bits does not bring the counter back to its start.
; CHECK-NEXT: strides 11
@strides.name = private constant [8 x i8] c"strides\00"
define i32 @strides(i64 %start) noinline {
entry:
  store volatile i64 42949672960, ptr @seen
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %latch ]
  %turns = phi i32 [ 0, %entry ], [ %counted, %latch ]
  %counted = add i32 %turns, 1
  %limit = load volatile i64, ptr @seen
  %is_past = icmp ugt i64 %i, %limit
  br i1 %is_past, label %done, label %latch
latch:
  %next = add i64 %i, 4294967296
  %more = icmp ne i64 %next, %start
  br i1 %more, label %loop, label %done
done:
  ret i32 %counted
}

; With the buffer of `@leaf` at each level, `@deep` would overflow the stack.
; CHECK-NEXT: deep 20001
@deep.name = private constant [5 x i8] c"deep\00"
define internal i32 @leaf() {
  %buffer = alloca [4000 x i8]
  store volatile ptr %buffer, ptr @kept
  ret i32 1
}

; TEXT-LABEL: define i32 @deep(
; TEXT: call i32 @leaf()
define i32 @deep(i32 %n) {
entry:
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  %one = call i32 @leaf()
  ret i32 %one
more:
  %less = sub i32 %n, 1
  %below = call i32 @deep(i32 %less)
  store volatile i32 %below, ptr @cell
  %sum = add i32 %below, 1
  ret i32 %sum
}

; What `@publishes` is given, its callee writes.
define void @writes_kept() noinline {
  %p = load ptr, ptr @kept
  store i32 7, ptr %p
  ret void
}

; TEXT: define void @publishes(ptr %p) [[PUBLISHES:#[0-9]+]]
define void @publishes(ptr %p) noinline {
  store ptr %p, ptr @kept
  call void @writes_kept()
  ret void
}

; No `alloca` can hold the copy.
define internal i1 @far_copy(ptr addrspace(1) byval(i32) %copy, ptr addrspace(1) %other) {
  %is_below = icmp ult ptr addrspace(1) %copy, %other
  ret i1 %is_below
}

; TEXT-LABEL: @passes_far_copy(
; TEXT-NEXT: call i1 @far_copy(
define internal i1 @passes_far_copy(ptr addrspace(1) %p) {
  %is_below = call i1 @far_copy(ptr addrspace(1) byval(i32) %p, ptr addrspace(1) %p)
  ret i1 %is_below
}

define i32 @main() {
  %zero = load volatile i32, ptr @zero
  %wrapped = call i32 @wrapped(ptr @zero)
  call i32 (ptr, ...) @printf(ptr @format, ptr @wrapped.name, i32 %wrapped)
  %merged = call i32 @merged(ptr @cell)
  call i32 (ptr, ...) @printf(ptr @format, ptr @merged.name, i32 %merged)
  %passed = call i32 @passed()
  call i32 (ptr, ...) @printf(ptr @format, ptr @passed.name, i32 %passed)
  %largest = sub i32 %zero, 1
  %endless = call i32 @endless(i32 %largest)
  call i32 (ptr, ...) @printf(ptr @format, ptr @endless.name, i32 %endless)
  %strides = call i32 @strides(i64 5)
  call i32 (ptr, ...) @printf(ptr @format, ptr @strides.name, i32 %strides)
  %deep = call i32 @deep(i32 20000)
  call i32 (ptr, ...) @printf(ptr @format, ptr @deep.name, i32 %deep)
  ret i32 0
}

; TEXT: attributes [[PUBLISHES]] = { {{.*}}memory(readwrite, inaccessiblemem: none) }
