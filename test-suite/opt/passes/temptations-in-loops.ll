; Loops that look as if a pass could do more with them than is right.
; REQUIRES: x86-64
; RUN: irc-opt -O2 -verify-each %s | run-on x86-64 - | irc-filecheck %s
; RUN: irc-opt -passes=late-flow,correlated-propagation,memcpyopt,sroa,licm -verify-each %s | run-on x86-64 - | irc-filecheck %s
; RUN: irc-opt -passes=licm %s | irc-filecheck %s --check-prefix=LICM
; RUN: irc-opt -passes=loop-rotate,loop-deletion,simplifycfg,loop-deletion %s | irc-filecheck %s --check-prefix=SPINS
target triple = "x86_64-linux-gnu"

@format = private constant [4 x i8] c"%d\0A\00"
@count = global i32 0
@cell = global i32 0
@saved = global ptr null
@bytes = global [512 x i8] zeroinitializer

declare i32 @printf(ptr, ...)
declare i32 @getpid()

define i32 @next() noinline {
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  ret i32 %new
}

; `before` and `latch` do the same, but later code needs the first result.
; CHECK: {{^}}1{{$}}
define i32 @twins(i1 %enters) noinline minsize {
entry:
  br i1 %enters, label %before, label %skip
before:
  %first = call i32 @next()
  br label %loop
loop:
  call i32 @getpid()
  call i32 @getpid()
  %seen = load volatile i32, ptr @count
  %more = icmp slt i32 %seen, 5
  br i1 %more, label %latch, label %done
latch:
  call i32 @next()
  br label %loop
done:
  ret i32 %first
skip:
  ret i32 0
}

; `%start` is below `%x` only if it is not poison, which says nothing of `%x`.
; CHECK-NEXT: {{^}}7{{$}}
define i32 @poison_start(i32 %x) noinline {
entry:
  %start = add nsw i32 %x, -1
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %latch ]
  %is_least = icmp eq i32 %x, -2147483648
  br i1 %is_least, label %early, label %latch
latch:
  store volatile i32 %i, ptr @cell
  %next = load volatile i32, ptr @cell
  %more = icmp slt i32 %next, %x
  br i1 %more, label %loop, label %done
early:
  ret i32 7
done:
  ret i32 1
}

; The store never runs, and its pointer is poison.
; CHECK-NEXT: {{^}}42{{$}}
; LICM-LABEL: @poison_pointer(
; LICM: load i8, ptr %good
; LICM: loop:
define i32 @poison_pointer(ptr %p, i8 %i, i32 %when) noinline {
entry:
  %wrapped = add nsw i8 %i, 1
  %bad = getelementptr i8, ptr %p, i8 %wrapped
  %near = getelementptr i8, ptr %p, i8 %i
  %good = getelementptr i8, ptr %near, i64 1
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %latch ]
  %byte = load i8, ptr %good
  %is_time = icmp eq i32 %turn, %when
  br i1 %is_time, label %write, label %latch
write:
  %triple = mul i8 %byte, 3
  store i8 %triple, ptr %bad
  br label %latch
latch:
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, 99
  br i1 %more, label %loop, label %done
done:
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define void @use(ptr captures(none) %p) noinline {
  store volatile i32 0, ptr %p
  ret void
}

; No store may go to `%slot` after the loop, where its lifetime is over.
; LICM-LABEL: @dead_slot(
; LICM: done:
; LICM-NEXT: ret void
define void @dead_slot(i32 %when) {
entry:
  %slot = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @use(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_time = icmp eq i32 %turn, %when
  br i1 %is_time, label %write, label %latch
write:
  %old = load i32, ptr %slot
  %new = add i32 %old, 3
  store i32 %new, ptr %slot
  br label %latch
latch:
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, 99
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The inner loop may wait for ever, so the division stays behind it.
; LICM-LABEL: @waits(
; LICM: latch:
; LICM-NEXT: udiv
define i32 @waits(i32 %x) {
entry:
  br label %outer
outer:
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  br label %inner
inner:
  %flag = load atomic i32, ptr @cell acquire, align 4
  %is_clear = icmp eq i32 %flag, 0
  br i1 %is_clear, label %inner, label %latch, !llvm.loop !0
latch:
  %part = udiv i32 1000, %x
  %new = add i32 %sum, %part
  %more = icmp ult i32 %new, 9999
  br i1 %more, label %outer, label %done
done:
  ret i32 %new
}

; Only the inner loop must end.
; SPINS-LABEL: @spins(
; SPINS: phi i32
; SPINS-LABEL: @repeats(
define void @spins(i32 %x, i32 %n) {
entry:
  br label %outer
outer:
  %even = phi i32 [ 0, %entry ], [ %higher, %inner ]
  %higher = add i32 %even, 2
  %is_found = icmp eq i32 %even, %x
  br i1 %is_found, label %done, label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %outer
body:
  %next = add i32 %i, 1
  br label %inner, !llvm.loop !2
done:
  ret void
}

define i32 @repeats(ptr captures(address) %p) noinline {
  %last = load ptr, ptr @saved
  %address = ptrtoint ptr %p to i64
  store i64 %address, ptr @saved
  %is_same = icmp eq ptr %p, %last
  %same = zext i1 %is_same to i32
  ret i32 %same
}

; Each turn has a slot of its own, and the callee can tell.
; CHECK-NEXT: {{^}}0{{$}}
define i32 @fresh_slots() noinline {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = alloca i32
  %same = call i32 @repeats(ptr %slot)
  %next = add i32 %turn, 1
  %more = icmp ult i32 %next, 99
  br i1 %more, label %loop, label %done
done:
  ret i32 %same
}

define void @fill(ptr captures(none) %p) noinline {
  call void @llvm.memset.p0.i64(ptr %p, i8 43, i64 64, i1 false)
  ret void
}

define void @scribble() noinline {
  %junk = alloca [512 x i8]
  call void @llvm.memset.p0.i64(ptr %junk, i8 9, i64 512, i1 true)
  ret void
}

; The second copy cannot read `%array`, which is gone by then.
; CHECK-NEXT: {{^}}43{{$}}
define i32 @restored(i64 %size) noinline {
  %copy = alloca [64 x i8]
  %stack = call ptr @llvm.stacksave.p0()
  store volatile ptr %stack, ptr @saved
  %array = alloca i8, i64 %size
  call void @fill(ptr %array)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %array, i64 64, i1 false)
  %reloaded = load volatile ptr, ptr @saved
  call void @llvm.stackrestore.p0(ptr %reloaded)
  call void @scribble()
  call void @llvm.memcpy.p0.p0.i64(ptr @bytes, ptr %copy, i64 64, i1 false)
  %byte = load volatile i8, ptr @bytes
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define i32 @main() {
  %a = call i32 @twins(i1 true)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a)
  %b = call i32 @poison_start(i32 -2147483648)
  call i32 (ptr, ...) @printf(ptr @format, i32 %b)
  store i8 42, ptr getelementptr (i8, ptr @bytes, i64 384)
  %c = call i32 @poison_pointer(ptr getelementptr (i8, ptr @bytes, i64 256), i8 127, i32 -1)
  call i32 (ptr, ...) @printf(ptr @format, i32 %c)
  %d = call i32 @fresh_slots()
  call i32 (ptr, ...) @printf(ptr @format, i32 %d)
  %e = call i32 @restored(i64 64)
  call i32 (ptr, ...) @printf(ptr @format, i32 %e)
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}
