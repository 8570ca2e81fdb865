; REQUIRES: x86-64
; RUN: irc-opt -passes=instcombine -verify-each %s | irc-filecheck %s --check-prefix=LIBRARY
; RUN: irc-opt -passes=lower-expect,lower-constant-intrinsics %s | irc-filecheck %s --check-prefix=LOWER
; RUN: irc-opt -passes=tailcallelim -verify-each %s | irc-filecheck %s --check-prefix=TAIL
; RUN: irc-opt -passes=instcombine,lower-expect,lower-constant-intrinsics,tailcallelim %s | run-on x86-64 -
target triple = "x86_64-linux-gnu"

@word = constant [6 x i8] c"ab\00cd\00"
declare i64 @strlen(ptr)

; The program's own, which means something else.
define internal i32 @abs(i32 %x) {
  ret i32 100
}

; LIBRARY-LABEL: @lengths(
; LIBRARY-NEXT: %b = call i64 @strlen(ptr @word) nobuiltin
; LIBRARY-NEXT: %c = call i32 @abs(i32 -1)
; LIBRARY: add i32 %{{.*}}, 2
define i32 @lengths() {
  %a = call i64 @strlen(ptr @word)
  %b = call i64 @strlen(ptr @word) nobuiltin
  %c = call i32 @abs(i32 -1)
  %ab = add i64 %a, %b
  %narrow = trunc i64 %ab to i32
  %sum = add i32 %narrow, %c
  ret i32 %sum
}

; LIBRARY-LABEL: @short_copies(
; LIBRARY-NEXT: load i32, ptr %q, align 1
; LIBRARY-NEXT: store i32
; LIBRARY-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
define void @short_copies(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
  ret void
}

; LOWER-LABEL: @questions(
; LOWER: br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 1, i32 2000}
; LOWER: ret i64 -1
; LOWER: select i1 false, i64 0, i64 7
define i64 @questions(i64 %x, ptr %p) {
  %slot = alloca [10 x i8]
  %e = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %e, 0
  br i1 %c, label %yes, label %no
yes:
  %unknown = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %unknown
no:
  %inside = getelementptr i8, ptr %slot, i64 3
  %size = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %is_constant = call i1 @llvm.is.constant.i64(i64 %x)
  %either = select i1 %is_constant, i64 0, i64 %size
  ret i64 %either
}

; Ten million frames would not fit the stack.
; TAIL-LABEL: @count(
; TAIL-NOT: call
; TAIL-LABEL: @alternate(
define i32 @count(i32 %n) {
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 5
more:
  %fewer = sub i32 %n, 1
  %rest = call i32 @count(i32 %fewer)
  %all = add nsw i32 %rest, 1
  ret i32 %all
}

; A difference cannot be accumulated.
; TAIL: call i32 @alternate(
define i32 @alternate(i32 %n) {
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 0
more:
  %fewer = sub i32 %n, 1
  %rest = call i32 @alternate(i32 %fewer)
  %all = sub i32 %n, %rest
  ret i32 %all
}

; The callee reads the caller's slot.
; TAIL-LABEL: @linked(
; TAIL: %rest = call i32 @linked(
define i32 @linked(i32 %n, ptr %outer) {
  %slot = alloca i32
  store i32 %n, ptr %slot
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  %seen = load i32, ptr %outer
  ret i32 %seen
more:
  %fewer = sub i32 %n, 1
  %rest = call i32 @linked(i32 %fewer, ptr %slot)
  ret i32 %rest
}

; TAIL-LABEL: @forwards(
; TAIL-NEXT: tail call i32 @lengths()
define i32 @forwards() {
  %result = call i32 @lengths()
  ret i32 %result
}

define i32 @main() {
  %a = call i32 @forwards()
  %b = call i32 @count(i32 10000000)
  %c = call i32 @alternate(i32 5)
  %d = call i32 @linked(i32 3, ptr null)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %is_wrong = icmp ne i32 %sum, 10000113
  %wrong = zext i1 %is_wrong to i32
  ret i32 %wrong
}
