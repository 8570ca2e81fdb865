; What the libraries of Rust and C++ wrap simple operations in is all taken off.
; REQUIRES: x86-64
; RUN: irc-opt -O2 -verify-each %s -o %t.ll
; RUN: irc-filecheck %s --check-prefix=IR < %t.ll
; RUN: run-on x86-64 %t.ll | irc-filecheck %s
; CHECK: 5 3 7.0 9 9 12 4 8
target triple = "x86_64-linux-gnu"

@format = private constant [27 x i8] c"%d %d %.1f %d %d %d %d %d\0A\00"
@words = global [4 x i32] [i32 1, i32 2, i32 3, i32 9]
@none = private constant <{ [4 x i8], [4 x i8] }> <{ [4 x i8] zeroinitializer, [4 x i8] undef }>
@methods = private constant [1 x ptr] [ptr @doubles]
declare i32 @printf(ptr, ...)
declare void @abort()

define internal void @adds_words(ptr %to, ptr %from) #0 {
  %x = load <4 x i32>, ptr %from
  %y = add <4 x i32> %x, <i32 4, i32 0, i32 0, i32 0>
  store <4 x i32> %y, ptr %to
  ret void
}

; The processor has the callee's features, and the slots change type by bitcasts.
; IR-LABEL: @through_slots(
; IR-NOT: {{alloca|call}}
; IR: ret
define i32 @through_slots(ptr %p) #1 {
  %in = alloca [16 x i8]
  %copy = alloca [16 x i8]
  %out = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %in, ptr %p, i64 16, i1 false)
  %whole = load <2 x i64>, ptr %in, align 1
  store <2 x i64> %whole, ptr %copy
  call void @adds_words(ptr %out, ptr %copy)
  %first = load i32, ptr %out
  ret i32 %first
}

; IR-LABEL: @lacks_sse2(
; IR: call {{.*}}@adds_words(
define void @lacks_sse2(ptr %p) "target-cpu"="x86-64" "target-features"="-sse2" {
  call void @adds_words(ptr %p, ptr %p)
  ret void
}

; IR-LABEL: @one_lane(
; IR-NEXT: extractelement <4 x i32> %v, i{{32|64}} 2
define i32 @one_lane(<4 x i32> %v) #1 {
  %slot = alloca <4 x i32>
  store <4 x i32> %v, ptr %slot
  %at = getelementptr i32, ptr %slot, i64 2
  %lane = load i32, ptr %at
  ret i32 %lane
}

; IR-LABEL: @pair(
; IR-NOT: alloca
; IR: ret
define <2 x float> @pair(<2 x float> %v) #1 {
  %slot = alloca { float, float }, align 8
  store <2 x float> %v, ptr %slot
  %x = load float, ptr %slot
  %more = fadd float %x, 6.0
  store float %more, ptr %slot
  %changed = load <2 x float>, ptr %slot
  ret <2 x float> %changed
}

; IR-LABEL: @greater(
; IR: @llvm.smax.i32(
define i32 @greater(ptr %p, ptr %q) #1 {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %is_less = icmp slt i32 %x, %y
  %chosen = select i1 %is_less, ptr %q, ptr %p
  %z = load i32, ptr %chosen
  ret i32 %z
}

; IR-LABEL: @greater_after_a_store(
; IR: select i1 %is_less, ptr
define i32 @greater_after_a_store(ptr %p, ptr %q, ptr %other) #1 {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %is_less = icmp slt i32 %x, %y
  %chosen = select i1 %is_less, ptr %q, ptr %p
  store i32 9, ptr %other
  %z = load i32, ptr %chosen
  ret i32 %z
}

; IR-LABEL: @wraps(
; IR-NEXT: mul i32 %x, %y
define i32 @wraps(i32 %x, i32 %y) #1 {
  %both = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 %y)
  %product = extractvalue { i32, i1 } %both, 0
  %unread = extractvalue { i32, i1 } %both, 1
  ret i32 %product
}

; IR-LABEL: @unchecked(
; IR-NOT: {{br|load}}
; IR: ret i32 %x
define i32 @unchecked(i32 noundef %x, i1 %is_none, i1 %is_impossible) #1 {
  br i1 %is_impossible, label %never, label %go
never:
  call void @llvm.assume(i1 false)
  call void @abort()
  unreachable
go:
  %padding = load i32, ptr getelementptr (i8, ptr @none, i64 4), align 1
  br i1 %is_none, label %done, label %some
some:
  br label %done
done:
  %value = phi i32 [ %padding, %go ], [ %x, %some ]
  ret i32 %value
}

; IR-LABEL: @dispatches(
; IR-NOT: call
; IR: ret
define i32 @dispatches(i32 %x) #1 {
  %method = load ptr, ptr @methods
  %result = call i32 %method(i32 %x)
  ret i32 %result
}

define internal i32 @doubles(i32 %x) #1 {
  %twice = add i32 %x, %x
  ret i32 %twice
}

define i32 @main() noinline optnone {
  %last = getelementptr i32, ptr @words, i64 3
  %a = call i32 @through_slots(ptr @words)
  %b = call i32 @one_lane(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %v = call <2 x float> @pair(<2 x float> <float 1.0, float 2.0>)
  %x = extractelement <2 x float> %v, i32 0
  %c = fpext float %x to double
  %d = call i32 @greater(ptr @words, ptr %last)
  %e = call i32 @greater_after_a_store(ptr @words, ptr @words, ptr @words)
  %f = call i32 @wraps(i32 3, i32 4)
  %g = call i32 @unchecked(i32 4, i1 false, i1 false)
  %h = call i32 @dispatches(i32 4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, double %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h)
  ret i32 0
}

attributes #0 = { "target-cpu"="x86-64" "target-features"="+sse,+sse2" }
attributes #1 = { "target-cpu"="x86-64" }
