; The vector loops make no poison that the scalar ones did not. irc-run stops if they do.
; REQUIRES: x86-64
; RUN: irc-opt -loop-vectorize -verify-each %s -o %t.ll
; RUN: irc-filecheck %s --check-prefix=IR < %t.ll
; RUN: irc-run %t.ll | irc-filecheck %s
; RUN: run-on x86-64 %t.ll | irc-filecheck %s
; CHECK: 0 8 2048 1.0
target triple = "x86_64-linux-gnu"

@format = private constant [15 x i8] c"%d %d %d %.1f\0A\00"
@seesaw = global [16 x i32] [i32 2000000000, i32 -2000000000, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
                             i32 2000000000, i32 -2000000000, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
@floats = global [16 x float] [float 1.0, float 1.0, float 2.0, float 1.0, float 1.0, float 1.0, float 1.0, float 1.0,
                               float 1.0, float 1.0, float 1.0, float 4.0, float 1.0, float 1.0, float 256.0, float 1.0]
declare i32 @printf(ptr, ...)

; The whole sum never overflows, but that of the first lane does.
; IR-LABEL: @sum(
; IR: add <8 x i32>
; IR: @llvm.vector.reduce.add.v8i32(
define i32 @sum(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds i32, ptr @seesaw, i64 %i
  %item = load i32, ptr %at
  %more = add nsw i32 %total, %item
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

; The inner condition is poison in some lanes that do not reach it.
; IR-LABEL: @nested(
; IR: @llvm.vector.reduce.add.v8i32(
define i32 @nested(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %total = phi i32 [ -4, %entry ], [ %merged, %join ]
  %at = getelementptr inbounds i32, ptr @seesaw, i64 %i
  %item = load i32, ptr %at
  %is_small = icmp ult i32 %item, 100
  br i1 %is_small, label %small, label %join
small:
  %raised = add nsw i32 %item, 1000000000
  %is_even = icmp sge i32 %raised, 1000000000
  br i1 %is_even, label %count, label %join
count:
  %more = add i32 %total, 1
  br label %join
join:
  %merged = phi i32 [ %total, %loop ], [ %total, %small ], [ %more, %count ]
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret i32 %merged
}

; IR-LABEL: @floats_with_flags(
; IR-DAG: call reassoc float @llvm.vector.reduce.fmul.v8f32(
; IR-DAG: @llvm.vector.reduce.fmin.v8f32(
define float @floats_with_flags(i64 %n, ptr %product.out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %product = phi float [ 1.0, %entry ], [ %more, %loop ]
  %least = phi float [ 9.0, %entry ], [ %lesser, %loop ]
  %at = getelementptr inbounds float, ptr @floats, i64 %i
  %item = load float, ptr %at
  %more = fmul reassoc float %product, %item
  %is_less = fcmp nnan olt float %item, %least
  %lesser = select nsz i1 %is_less, float %item, float %least
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !1
exit:
  %whole = fptosi float %more to i32
  store i32 %whole, ptr %product.out
  ret float %lesser
}

define i32 @main() {
  %slot = alloca i32
  %sum = call i32 @sum(i64 16)
  %count = call i32 @nested(i64 16)
  %least = call float @floats_with_flags(i64 16, ptr %slot)
  %product = load i32, ptr %slot
  %wide = fpext float %least to double
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %count, i32 %product, double %wide)
  ret i32 0
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.vectorize.width", i32 8}
