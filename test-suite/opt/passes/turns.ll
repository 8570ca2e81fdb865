; What passes from one turn of a loop to the next, and loops that are one choice.
; REQUIRES: x86-64
; RUN: irc-opt -loop-load-elim -verify-each %s | irc-filecheck %s --check-prefix=FORWARD
; RUN: irc-opt -indvars -verify-each %s | irc-filecheck %s --check-prefix=COUNT
; RUN: irc-opt -correlated-propagation -verify-each %s | irc-filecheck %s --check-prefix=SIGN
; RUN: irc-opt -simple-loop-unswitch -verify-each %s | irc-filecheck %s --check-prefix=UNSWITCH
; RUN: irc-opt -late-flow -verify-each %s | irc-filecheck %s --check-prefix=SEARCH
; RUN: irc-opt -loop-load-elim -indvars -correlated-propagation -late-flow %s | run-on x86-64 - | irc-filecheck %s
; CHECK: 21 2 105 9 15
target triple = "x86_64-linux-gnu"

@format = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
@sums = global [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6]
@spoilt = global [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6]
@left = global [6 x i32] [i32 1, i32 4, i32 9, i32 99, i32 99, i32 99]
@right = global [6 x i32] [i32 2, i32 3, i32 10, i32 99, i32 99, i32 99]
@merged = global [6 x i32] zeroinitializer
declare i32 @printf(ptr, ...)

; FORWARD-LABEL: @prefix_sums(
; FORWARD: [[FIRST:%.*]] = load i32, ptr %p
; FORWARD: %before = phi i32 [ [[FIRST]], %entry ], [ %sum, %loop ]
define i32 @prefix_sums(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %behind = getelementptr i32, ptr %p, i64 %i
  %here = getelementptr i32, ptr %p, i64 %next
  %before = load i32, ptr %behind
  %own = load i32, ptr %here
  %sum = add i32 %before, %own
  store i32 %sum, ptr %here
  %more = icmp ult i64 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; FORWARD-LABEL: @overwritten(
; FORWARD: %before = load i32, ptr %behind
define i32 @overwritten(ptr %p, ptr %other) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %behind = getelementptr i32, ptr %p, i64 %i
  %here = getelementptr i32, ptr %p, i64 %next
  %before = load i32, ptr %behind
  %sum = add i32 %before, 1
  store i32 %sum, ptr %here
  store i32 0, ptr %other
  %more = icmp ult i64 %next, 5
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; COUNT-LABEL: @strides(
; COUNT: phi i64
; COUNT-NOT: sext
; COUNT: ret
; SIGN-LABEL: @strides(
; SIGN: zext nneg i32 %i to i64
define i32 @strides(i8 %byte) {
entry:
  %step = zext i8 %byte to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ -4, %entry ], [ %sum, %loop ]
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr @left, i64 %index
  %item = load i32, ptr %at
  %sum = add i32 %total, %item
  %next = add nsw i32 %i, %step
  %more = icmp slt i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; SEARCH-LABEL: @merge(
; SEARCH: [[LESSER:%.*]] = select i1 %is_left, i32 %x, i32 %y
; SEARCH-NEXT: store i32 [[LESSER]], ptr %to
; SEARCH-NOT: br i1 %is_left
; SEARCH: ret
define i32 @merge() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %a = phi ptr [ @left, %entry ], [ %a.next, %join ]
  %b = phi ptr [ @right, %entry ], [ %b.next, %join ]
  %to = getelementptr i32, ptr @merged, i64 %i
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %is_left = icmp slt i32 %x, %y
  br i1 %is_left, label %left, label %right
left:
  store i32 %x, ptr %to
  %a.on = getelementptr i32, ptr %a, i64 1
  br label %join
right:
  store i32 %y, ptr %to
  %b.on = getelementptr i32, ptr %b, i64 1
  br label %join
join:
  %a.next = phi ptr [ %a.on, %left ], [ %a, %right ]
  %b.next = phi ptr [ %b, %left ], [ %b.on, %right ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 5
  br i1 %more, label %loop, label %done
done:
  %last = load i32, ptr %to
  ret i32 %last
}

; COUNT-LABEL: @trails(
; COUNT: %behind = phi
; COUNT-NOT: %ahead = phi
; COUNT: ret
define i32 @trails(i32 %n) {
entry:
  %first = add nsw i32 %n, -1
  br label %loop
loop:
  %behind = phi i32 [ %n, %entry ], [ %ahead, %loop ]
  %ahead = phi i32 [ %first, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %total, %behind
  %next = add nsw i32 %ahead, -1
  %more = icmp ne i32 %ahead, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; The loop may end before it looks at %flag, which may be poison.
; UNSWITCH-LABEL: @asks_late(
; UNSWITCH: freeze i1 %flag
define void @asks_late(i32 %n, i1 %flag) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %choice, label %done
choice:
  br i1 %flag, label %write, label %latch
write:
  store i32 %i, ptr @merged
  br label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
done:
  ret void
}

define i32 @main() {
  %a = call i32 @prefix_sums(ptr @sums)
  %b = call i32 @overwritten(ptr @spoilt, ptr getelementptr (i32, ptr @spoilt, i64 3))
  %c = call i32 @strides(i8 2)
  %d = call i32 @merge()
  %e = call i32 @trails(i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret i32 0
}
