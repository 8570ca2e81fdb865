; REQUIRES: x86-64
; RUN: irc-opt -passes=sccp -verify-each %s | irc-filecheck %s --check-prefix=SCCP
; RUN: irc-opt -passes=correlated-propagation -verify-each %s | irc-filecheck %s --check-prefix=RANGE
; RUN: irc-opt -passes=jump-threading -verify-each %s | irc-filecheck %s --check-prefix=THREAD
; RUN: irc-opt -passes=simplifycfg,late-flow -verify-each %s | irc-filecheck %s --check-prefix=SWITCH
; RUN: irc-opt -passes=adce -verify-each %s | irc-filecheck %s --check-prefix=ADCE
; RUN: irc-opt -passes=sccp,correlated-propagation,jump-threading,simplifycfg,late-flow,adce %s | run-on x86-64 -
target triple = "x86_64-linux-gnu"

@cell = global i32 0
declare void @abort() noreturn

; SCCP-LABEL: @round_the_loop(
; SCCP: %sum = add i32 1, %next
define i32 @round_the_loop() {
entry:
  br label %loop
loop:
  %same = phi i32 [ 1, %entry ], [ %again, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %again = mul i32 %same, %same
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  %sum = add i32 %again, %next
  ret i32 %sum
}

; The check of %i goes, and that of %next stays.
; RANGE-LABEL: @bounds(
; RANGE-NOT: icmp ult i32 %i
; RANGE: urem i32 %i, 3
; RANGE: icmp ult i32 %next, %n
; RANGE: srem i32 %n, 3
define i32 @bounds(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %checked ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %fits = icmp ult i32 %i, %n
  br i1 %fits, label %checked, label %fail
checked:
  %third = srem i32 %i, 3
  store i32 %third, ptr @cell
  %next = add nsw i32 %i, 1
  %next_fits = icmp ult i32 %next, %n
  br i1 %next_fits, label %test, label %done
fail:
  call void @abort()
  unreachable
done:
  %rest = srem i32 %n, 3
  ret i32 %rest
}

; RANGE-LABEL: @assumed(
; RANGE: ret i1 true
define i1 @assumed(i32 %x) {
  %is_small = icmp ult i32 %x, 10
  call void @llvm.assume(i1 %is_small)
  %doubled = shl i32 %x, 1
  %fits = icmp slt i32 %doubled, 20
  ret i1 %fits
}

; A pointer that equals another is not that one.
; RANGE-LABEL: @equal_pointers(
; RANGE: store i32 1, ptr %p
define void @equal_pointers(ptr %p) {
  %is_same = icmp eq ptr %p, @cell
  br i1 %is_same, label %same, label %done
same:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

; THREAD-LABEL: @threads(
; THREAD-NOT: phi
; THREAD: icmp eq i32 %x, 0
define i32 @threads(i1 %c, i32 %x) {
entry:
  br i1 %c, label %known, label %join
known:
  store i32 2, ptr @cell
  br label %join
join:
  %value = phi i32 [ 0, %known ], [ %x, %entry ]
  %is_zero = icmp eq i32 %value, 0
  br i1 %is_zero, label %zero, label %other
zero:
  ret i32 10
other:
  ret i32 20
}

; SWITCH-LABEL: @table(
; SWITCH: getelementptr inbounds i32, ptr @switch.table.table.0
; SWITCH-LABEL: @chain(
; SWITCH: switch i32 %x
; SWITCH-NEXT: i32 100,
; SWITCH-NEXT: i32 -7,
; SWITCH-NEXT: i32 3,
; SWITCH: @switch.table.table.0 = private unnamed_addr constant [4 x i32] [i32 31, i32 28, i32 0, i32 30]
define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %first  i32 2, label %second  i32 4, label %fourth ]
first:
  br label %done
second:
  br label %done
fourth:
  br label %done
done:
  %days = phi i32 [ 0, %entry ], [ 31, %first ], [ 28, %second ], [ 30, %fourth ]
  ret i32 %days
}

; Too sparse for a table.
define i32 @chain(i32 %x) {
entry:
  %a = icmp eq i32 %x, 100
  br i1 %a, label %first, label %not_first
not_first:
  %b = icmp ne i32 %x, -7
  br i1 %b, label %not_second, label %second
not_second:
  %c = icmp eq i32 %x, 3
  br i1 %c, label %third, label %neither
first:
  ret i32 1
second:
  ret i32 2
third:
  ret i32 3
neither:
  ret i32 4
}

; ADCE-LABEL: @idle_branch(
; ADCE-NEXT: entry:
; ADCE-NEXT: ret i32 %x
define i32 @idle_branch(i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %arm, label %join
arm:
  %y = mul i32 %x, %x
  br label %join
join:
  %z = phi i32 [ %y, %arm ], [ 0, %entry ]
  ret i32 %x
}

; Not less leaves greater, equal and unordered.
; RANGE-LABEL: @float_orders(
; RANGE: select i1 false, i32 100, i32 0
; RANGE: select i1 %is_above, i32 200, i32 %first
define i32 @float_orders(float %x, float %y) {
entry:
  %is_less = fcmp olt float %x, %y
  br i1 %is_less, label %less, label %other
less:
  ret i32 300
other:
  %is_more = fcmp ogt float %y, %x
  %first = select i1 %is_more, i32 100, i32 0
  %is_above = fcmp oge float %x, %y
  %second = select i1 %is_above, i32 200, i32 %first
  ret i32 %second
}

define i32 @main() {
  %unordered = call i32 @float_orders(float 0x7FF8000000000000, float 1.0)
  %a = call i32 @round_the_loop()
  %b = call i32 @bounds(i32 -5)
  %c = call i32 @bounds(i32 5)
  %d = call i32 @threads(i1 true, i32 1)
  %e = call i32 @threads(i1 false, i32 1)
  %f = call i32 @table(i32 2)
  %g = call i32 @table(i32 -1)
  %h = call i32 @chain(i32 -7)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %gh = add i32 %g, %h
  %abcd = add i32 %ab, %cd
  %efgh = add i32 %ef, %gh
  %sum = add i32 %abcd, %efgh
  %all = add i32 %sum, %unordered
  %wrong = sub i32 %all, 65
  ret i32 %wrong
}
