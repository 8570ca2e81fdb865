; A call that touches no memory and does not unwind leaves a loop even if it is not known to return.
; REQUIRES: x86-64
; RUN: irc-opt -licm -verify-each %s -o %t.ll
; RUN: irc-filecheck %s < %t.ll
; RUN: run-on x86-64 %t.ll --exit=30

define i32 @triangle(i32 %n) memory(none) nounwind {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %base, label %step
base:
  ret i32 0
step:
  %less = sub i32 %n, 1
  %rest = call i32 @triangle(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum
}

define i32 @may_unwind(i32 %n) memory(none) {
  ret i32 %n
}

; CHECK-LABEL: @main(
; CHECK: call i32 @triangle(i32 3)
; CHECK: loop:
; CHECK: call i32 @may_unwind(i32 4)
; CHECK: call i32 @triangle(i32 0)
define i32 @main() {
entry:
  br label %loop
loop:
  %total = phi i32 [0, %entry], [%more, %loop]
  %six = call i32 @triangle(i32 3)
  %four = call i32 @may_unwind(i32 4)
  %zero = call i32 @triangle(i32 0)
  %ten = add i32 %six, %four
  %step = add i32 %ten, %zero
  %more = add i32 %total, %step
  %done = icmp eq i32 %more, 30
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}
