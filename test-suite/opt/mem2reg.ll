; RUN: irc-opt -mem2reg -verify-each %s | irc-filecheck %s

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)

; A slot that is stored before each load in the loop needs no phi at its head.
; CHECK-LABEL: @sum(
; CHECK-NOT: alloca
; CHECK: loop:
; CHECK-NEXT: %total = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK-NEXT: %done = icmp sge i32 %total, %limit
; CHECK: body:
; CHECK-NEXT: %next = add i32 %total, %total
; CHECK: ret i32 %total
define i32 @sum(i32 %limit) {
entry:
  %total = alloca i32
  %copy = alloca i32
  call void @llvm.lifetime.start.p0(ptr %total)
  store i32 0, ptr %total
  br label %loop
loop:
  %now = load i32, ptr %total
  store i32 %now, ptr %copy
  %done = icmp sge i32 %now, %limit
  br i1 %done, label %exit, label %body
body:
  %again = load i32, ptr %copy
  %next = add i32 %now, %again
  store i32 %next, ptr %total
  br label %loop
exit:
  %result = load i32, ptr %total
  ret i32 %result
}

; A phi has an entry for each edge, and a path with no store brings undef.
; CHECK-LABEL: @edges(
; CHECK: %slot = phi i8 [ undef, %entry ], [ undef, %entry ], [ 7, %set ]
define i8 @edges(i32 %x) {
entry:
  %slot = alloca i8
  switch i32 %x, label %set [ i32 1, label %join  i32 2, label %join ]
set:
  store i8 7, ptr %slot
  br label %join
never:
  store i8 9, ptr %slot
  br label %join
join:
  %value = load i8, ptr %slot
  ret i8 %value
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: %escapes = alloca
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %punned = alloca
; CHECK-NEXT: %stored = alloca
define void @kept(ptr %out) {
  %escapes = alloca i32
  %volatile = alloca i32
  %punned = alloca i32
  %stored = alloca ptr
  call void @use(ptr %escapes)
  store volatile i32 1, ptr %volatile
  store i8 1, ptr %punned
  store ptr %stored, ptr %out
  ret void
}
