; The target, a function's attributes and a loop's metadata decide whether it is vectorised, and how widely.
; RUN: irc-opt -loop-vectorize -verify-each -mtriple=x86_64-linux-gnu %s -o %t.ll
; RUN: irc-filecheck %s < %t.ll
; RUN: irc-opt -loop-vectorize --explain -disable-output %t.ll 2>&1 | irc-filecheck %s --check-prefix=AGAIN
; RUN: irc-opt -loop-vectorize -mtriple=i686-linux-gnu %s | irc-filecheck %s --check-prefix=I686
; RUN: irc-opt -loop-vectorize -mtriple=mips-linux-gnu %s | irc-filecheck %s --check-prefix=NONE
; RUN: irc-opt -loop-vectorize %s | irc-filecheck %s --check-prefix=NONE
; NONE-NOT: x i32>
; AGAIN-NOT: vectorised a loop
; AGAIN: it is vectorised already
; AGAIN-NOT: vectorised a loop

; CHECK-LABEL: @plain(
; CHECK: store <8 x i32>
; CHECK: br {{.*}} !llvm.loop [[VECTOR:![0-9]+]]
; CHECK: store i32
; CHECK: br {{.*}} !llvm.loop [[SCALAR:![0-9]+]]
; I686-NOT: x i32>
define void @plain(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @avx2(
; CHECK: store <16 x i32>
; I686: @avx2(
; I686: store <16 x i32>
define void @avx2(ptr %p, i32 %n) "target-cpu"="haswell" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @prefers_narrow(
; CHECK: store <8 x i32>
define void @prefers_narrow(ptr %p, i32 %n) "target-features"="+avx2" "prefer-vector-width"="128" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @no_sse2(
; CHECK-NOT: x i32>
define void @no_sse2(ptr %p, i32 %n) "target-features"="-sse2" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK-NOT: x i32>
define void @kernel(ptr %p, i32 %n) noimplicitfloat {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @small(
; CHECK-NOT: x i32>
define void @small(ptr %p, i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, 4001
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @small_and_even(
; CHECK: store <4 x i32>
; CHECK-NOT: store i32
define void @small_and_even(ptr %p, i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, 4000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @small_but_asked(
; CHECK: store <8 x i32>
define void @small_but_asked(ptr %p, i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !1
exit:
  ret void
}

; CHECK-LABEL: @forbidden(
; CHECK-NOT: x i32>
define void @forbidden(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !2
exit:
  ret void
}

; CHECK-LABEL: @stated_width(
; CHECK: store <32 x i32>
define void @stated_width(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !3
exit:
  ret void
}

; CHECK-LABEL: !0 =
; CHECK-DAG: [[VECTOR]] = distinct !{[[VECTOR]], !4, {{.*}}"llvm.loop.isvectorized", i32 1
; CHECK-DAG: [[SCALAR]] = distinct !{[[SCALAR]], !4, {{.*}}"llvm.loop.isvectorized", i32 1
!0 = distinct !{!0, !4}
!1 = distinct !{!1, !5}
!2 = distinct !{!2, !6}
!3 = distinct !{!3, !7, !8}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.vectorize.enable", i1 true}
!6 = !{!"llvm.loop.vectorize.enable", i1 false}
!7 = !{!"llvm.loop.vectorize.width", i32 8}
!8 = !{!"llvm.loop.interleave.count", i32 4}
