; REQUIRES: x86-64
; RUN: irc-opt -passes=loop-simplify -verify-each %s | irc-filecheck %s --check-prefix=FORM
; RUN: irc-opt -passes=loop-rotate -verify-each %s | irc-filecheck %s --check-prefix=ROTATE
; RUN: irc-opt -passes=licm -verify-each %s | irc-filecheck %s --check-prefix=LICM
; RUN: irc-opt -passes=reassociate -verify-each %s | irc-filecheck %s --check-prefix=REGROUP
; RUN: irc-opt -passes=indvars,loop-deletion -verify-each %s | irc-filecheck %s --check-prefix=COUNT
; RUN: irc-opt -passes=loop-idiom -verify-each %s | irc-filecheck %s --check-prefix=IDIOM
; RUN: irc-opt -passes=loop-unroll,instcombine -verify-each %s | irc-filecheck %s --check-prefix=UNROLL
; RUN: irc-opt -passes=simple-loop-unswitch -verify-each %s | irc-filecheck %s --check-prefix=UNSWITCH
; RUN: irc-opt -Os %s | irc-filecheck %s --check-prefix=SMALL
; RUN: irc-opt -passes=loops,indvars %s | run-on x86-64 -
target triple = "x86_64-linux-gnu"

@array = global [40 x i32] zeroinitializer
@total = global i32 0

; ROTATE-LABEL: @tests_first(
; ROTATE: icmp slt i32 0, %n
; ROTATE: %next = add nsw i32
; ROTATE-NEXT: icmp slt i32 %next, %n
; COUNT-LABEL: @tests_first(
; COUNT: phi i64
; COUNT-NOT: sext i32 %i
; REGROUP-LABEL: @tests_first(
; REGROUP: add i32 %b, %a
; REGROUP: test:
define void @tests_first(ptr %p, i32 %n, i32 %a, i32 %b) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %wide = sext i32 %i to i64
  %place = getelementptr inbounds i32, ptr %p, i64 %wide
  %part = add i32 %i, %a
  %value = add i32 %part, %b
  store i32 %value, ptr %place
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; The division and the load of %p may never run, so they stay. The sum is stored once, after the loop.
; FORM-LABEL: @invariants(
; FORM: br i1 %enters, label %[[PREHEADER:[0-9]+]], label %done
; FORM: phi i32 {{.*}}[ 0, %[[PREHEADER]] ]
; LICM-LABEL: @invariants(
; LICM: %square = mul i32 %x, %x
; LICM: load i32, ptr @total
; LICM: rare:
; LICM-NEXT: %quotient = sdiv i32 100, %x
; LICM-NEXT: %loaded = load i32, ptr %p
; LICM-NOT: store
; LICM: br i1 %more
; LICM: store i32 %new, ptr @total
; UNSWITCH-LABEL: @invariants(
; UNSWITCH-NOT: freeze
; UNSWITCH: br i1 %is_rare
; UNSWITCH-DAG: br i1 true
; UNSWITCH-DAG: br i1 false
define void @invariants(ptr noalias %p, i32 %x, i1 %is_rare, i1 %enters) {
entry:
  br i1 %enters, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %square = mul i32 %x, %x
  br label %choice
choice:
  br i1 %is_rare, label %rare, label %latch
rare:
  %quotient = sdiv i32 100, %x
  %loaded = load i32, ptr %p
  %both = add i32 %quotient, %loaded
  br label %latch
latch:
  %term = phi i32 [ %both, %rare ], [ %i, %choice ]
  %old = load i32, ptr @total
  %part = add i32 %old, %square
  %new = add i32 %part, %term
  store i32 %new, ptr @total
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; COUNT-LABEL: @only_counts(
; COUNT-NOT: phi
; COUNT: ret i32
define i32 @only_counts(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %thrice = phi i32 [ 5, %entry ], [ %further, %loop ]
  %further = add i32 %thrice, 3
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %further
}

; It never ends if %n is odd.
; COUNT-LABEL: @may_not_end(
; COUNT: br i1 %more, label %loop
define void @may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; IDIOM-LABEL: @fills(
; IDIOM: call void @llvm.memset.p0.i64(ptr %{{.*}}, i8 -1, i64 %
; IDIOM-NOT: store
define void @fills(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 -1, ptr %place
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The two may overlap, and then the first element spreads.
; IDIOM-LABEL: @spreads(
; IDIOM-NOT: call
; IDIOM: store i32 %x
define void @spreads(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %source
  %place = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %x, ptr %place
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The two phis trade places on each turn.
; UNROLL-LABEL: @trades(
; UNROLL-NOT: phi
; UNROLL: ret i32 %y
; SMALL-LABEL: @trades(
; SMALL: phi
define i32 @trades(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ %x, %entry ], [ %b, %loop ]
  %b = phi i32 [ %y, %entry ], [ %a, %loop ]
  store volatile i32 %i, ptr @array
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret i32 %a
}

define i32 @main() {
  %a = call i32 @trades(i32 1, i32 2)
  call void @fills(ptr @array, i64 9)
  call void @tests_first(ptr @array, i32 8, i32 10, i32 20)
  call void @spreads(ptr getelementptr (i32, ptr @array, i64 9), ptr getelementptr (i32, ptr @array, i64 7), i64 4)
  %b = load i32, ptr getelementptr (i32, ptr @array, i64 11)
  %c = load i32, ptr getelementptr (i32, ptr @array, i64 12)
  call void @invariants(ptr null, i32 0, i1 false, i1 true)
  %d = load i32, ptr @total
  %e = call i32 @only_counts(i32 4)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %e
  %is_wrong = icmp ne i32 %sum, 5005
  %wrong = zext i1 %is_wrong to i32
  ret i32 %wrong
}
