; Uses that look wrong, and are right.
; RUN: irc-opt -passes=verify %s 2>&1 | irc-filecheck %s
; CHECK-NOT: warning
; CHECK: @defined_below
; CHECK: @unreachable_code
; CHECK: @invoke_result

define i8 @defined_below() {
  br label %definition
use:
  ret i8 %x
definition:
  %x = add i8 1, 2
  br label %use
}

define void @unreachable_code() {
  ret void
dead:
  %self = add i8 %self, %later
  %later = add i8 1, 2
  br label %dead
}

define i8 @invoke_result(i1 %c) personality ptr null {
entry:
  %first = invoke i8 @defined_below() to label %loop unwind label %pad
loop:
  br i1 %c, label %loop, label %again
again:
  %second = invoke i8 @defined_below() to label %join unwind label %pad
pad:
  landingpad i8 cleanup
  br label %join
join:
  %result = phi i8 [ %second, %again ], [ 0, %pad ]
  ret i8 %result
}
