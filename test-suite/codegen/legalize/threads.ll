; Four threads update neighbouring counters of every width, pass a lock around, and keep their own variables.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c -- -pthread | irc-filecheck %s --match-full-lines
; RUN: run-on all %s %S/Inputs/show.c --dynamic -- -pthread | irc-filecheck %s --match-full-lines
; RUN: run-on all %s %S/Inputs/show.c -O2 -relocation-model=static -- -pthread -no-pie | irc-filecheck %s --match-full-lines

declare void @show(i32)
declare void @show64(i64)
declare void @show_double(double)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(ptr, ptr)
declare i32 @sched_yield()
declare ptr @llvm.threadlocal.address.p0(ptr)

@narrow = global { i8, i8, i16 } zeroinitializer, align 4
@word = global i32 0
@long = global i64 0, align 8
@real = global float 0.0
@guarded = global i32 0
@own = global i32 0

@general = thread_local global i32 1
@local = internal thread_local(localdynamic) global [2 x i32] [i32 0, i32 2]
@initial = thread_local(initialexec) global i32 3
@exec = thread_local(localexec) global i32 4

define void @bump(ptr %counter) {
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  ret void
}

define ptr @work(ptr %unused) {
entry:
  %lock = getelementptr i8, ptr @narrow, i32 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %locked ]
  atomicrmw add ptr @narrow, i8 1 monotonic
  atomicrmw sub ptr getelementptr (i8, ptr @narrow, i32 2), i16 1 seq_cst
  atomicrmw add ptr @word, i32 3 acq_rel
  atomicrmw add ptr @long, i64 u0x80000001 seq_cst
  atomicrmw fadd ptr @real, float 0.5 monotonic
  %general = call ptr @llvm.threadlocal.address.p0(ptr @general)
  call void @bump(ptr %general)
  call void @bump(ptr getelementptr (i32, ptr @local, i32 1))
  call void @bump(ptr @initial)
  call void @bump(ptr @exec)
  br label %try
try:
  %pair = cmpxchg weak ptr %lock, i8 0, i8 1 acquire monotonic
  %taken = extractvalue { i8, i1 } %pair, 1
  br i1 %taken, label %locked, label %wait
wait:
  call i32 @sched_yield()
  br label %try
locked:
  call void @bump(ptr @guarded)
  store atomic i8 0, ptr %lock release, align 1
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 50001
  br i1 %again, label %loop, label %done
done:
  %a = load i32, ptr @general
  %b = load i32, ptr getelementptr (i32, ptr @local, i32 1)
  %c = load i32, ptr @initial
  %d = load i32, ptr @exec
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  atomicrmw add ptr @own, i32 %sum seq_cst
  ret ptr null
}

; Starts %n threads, and then waits for them.
define void @spawn(i32 %n) {
  %thread = alloca ptr
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %more
more:
  call i32 @pthread_create(ptr %thread, ptr null, ptr @work, ptr null)
  %rest = sub i32 %n, 1
  call void @spawn(i32 %rest)
  %handle = load ptr, ptr %thread
  call i32 @pthread_join(ptr %handle, ptr null)
  br label %done
done:
  ret void
}

define void @show_at(ptr %counter) {
  %value = load atomic i32, ptr %counter seq_cst, align 4
  call void @show(i32 %value)
  ret void
}

define i32 @main() {
  call void @spawn(i32 4)
; CHECK: 68
  %byte = load atomic i8, ptr @narrow acquire, align 1
  %a = zext i8 %byte to i32
  call void @show(i32 %a)
; CHECK-NEXT: -3396
  %short = load atomic i16, ptr getelementptr (i8, ptr @narrow, i32 2) unordered, align 2
  %b = sext i16 %short to i32
  call void @show(i32 %b)
; CHECK-NEXT: 600012
  call void @show_at(ptr @word)
; CHECK-NEXT: 186a200030d44
  %long = load atomic i64, ptr @long seq_cst, align 8
  call void @show64(i64 %long)
; CHECK-NEXT: 100002
  %real = load atomic float, ptr @real monotonic, align 4
  %c = fpext float %real to double
  call void @show_double(double %c)
; CHECK-NEXT: 200004
  call void @show_at(ptr @guarded)
; CHECK-NEXT: 800056
  call void @show_at(ptr @own)
; CHECK-NEXT: 1
  call void @show_at(ptr @general)
  ret i32 0
}
