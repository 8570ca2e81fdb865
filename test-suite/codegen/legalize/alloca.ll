; Allocas get their alignment and keep their contents, however large and whenever they run.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

define i32 @misalignment(i32 %n) {
  %fixed = alloca i8, align 256
  %sized = alloca i8, i32 %n, align 256
  %a = ptrtoint ptr %fixed to i32
  %b = ptrtoint ptr %sized to i32
  %either = or i32 %a, %b
  %low = and i32 %either, 255
  ret i32 %low
}

define i32 @sixth(i32, i32, i32, i32, i32, i32, i32, i32 %last) {
  ret i32 %last
}

; Without the restore, this would take 4 GB. The call's stack arguments must not land in the buffer.
define i32 @reuse(i32 %size) "probe-stack"="inline-asm" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %saved = call ptr @llvm.stacksave.p0()
  %buffer = alloca i32, i32 %size
  store i32 2, ptr %buffer
  %one = call i32 @sixth(i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1)
  %two = load volatile i32, ptr %buffer
  %three = add i32 %one, %two
  %total = add i32 %sum, %three
  call void @llvm.stackrestore.p0(ptr %saved)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 10000
  br i1 %again, label %loop, label %done
done:
  ret i32 %total
}

define i32 @large() "probe-stack"="inline-asm" {
  %before = alloca i32
  %buffer = alloca [300000 x i8]
  %after = alloca i32
  store volatile i32 40, ptr %before
  store volatile i32 2, ptr %after
  call void @llvm.memset.p0.i32(ptr %buffer, i8 -1, i32 300000, i1 false)
  %a = load volatile i32, ptr %before
  %b = load volatile i32, ptr %after
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @main() {
; CHECK: 0
  %r1 = call i32 @misalignment(i32 3)
  call void @show(i32 %r1)
; CHECK-NEXT: 30000
  %r2 = call i32 @reuse(i32 100001)
  call void @show(i32 %r2)
; CHECK-NEXT: 42
  %r3 = call i32 @large()
  call void @show(i32 %r3)
  ret i32 0
}
