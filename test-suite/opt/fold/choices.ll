; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @cast_of_select(
; CHECK-NEXT: %b = select i1 %k, double 1.500000e+00, double -0.000000e+00
; CHECK-NEXT: ret double %b
define double @cast_of_select(i1 %k) {
  %a = select i1 %k, float 1.5, float -0.0
  %b = fpext float %a to double
  ret double %b
}

; CHECK-LABEL: @cast_of_select.not(
; CHECK-NEXT: %a = select i1 %k, float %x, float -0.000000e+00
; CHECK-NEXT: %b = fpext float %a to double
; CHECK-NEXT: ret double %b
define double @cast_of_select.not(i1 %k, float %x) {
  %a = select i1 %k, float %x, float -0.0
  %b = fpext float %a to double
  ret double %b
}

; CHECK-LABEL: @cast_of_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %c = phi float [ 0x3FB99999A0000000, %entry ], [ %x, %then ]
; CHECK-NEXT: ret float %c
define float @cast_of_phi(i1 %k, float %x) {
entry:
  br i1 %k, label %then, label %join
then:
  %a = fpext float %x to double
  br label %join
join:
  %b = phi double [ 0.1, %entry ], [ %a, %then ]
  %c = fptrunc double %b to float
  ret float %c
}

; CHECK-LABEL: @cast_of_phi.not(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %b = phi double [ 1.000000e-01, %entry ], [ %y, %then ]
; CHECK-NEXT: %c = fptrunc double %b to float
; CHECK-NEXT: ret float %c
define float @cast_of_phi.not(i1 %k, float %x, double %y) {
entry:
  br i1 %k, label %then, label %join
then:
  %a = fpext float %x to double
  br label %join
join:
  %b = phi double [ 0.1, %entry ], [ %y, %then ]
  %c = fptrunc double %b to float
  ret float %c
}

; CHECK-LABEL: @select_of_casts(
; CHECK-NEXT: %1 = select i1 %k, i8 %x, i8 %y
; CHECK-NEXT: %c = sext i8 %1 to i32
; CHECK-NEXT: ret i32 %c
define i32 @select_of_casts(i1 %k, i8 %x, i8 %y) {
  %a = sext i8 %x to i32
  %b = sext i8 %y to i32
  %c = select i1 %k, i32 %a, i32 %b
  ret i32 %c
}

; CHECK-LABEL: @select_of_casts.not(
; CHECK-NEXT: %a = sext i8 %x to i32
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = select i1 %k, i32 %a, i32 %b
; CHECK-NEXT: ret i32 %c
define i32 @select_of_casts.not(i1 %k, i8 %x, i8 %y) {
  %a = sext i8 %x to i32
  %b = zext i8 %y to i32
  %c = select i1 %k, i32 %a, i32 %b
  ret i32 %c
}

; CHECK-LABEL: @select_beside_compare(
; CHECK-NEXT: %a = icmp slt i8 %x, %y
; CHECK-NEXT: %1 = select i1 %a, i8 %x, i8 -5
; CHECK-NEXT: %c = sext i8 %1 to i32
; CHECK-NEXT: ret i32 %c
define i32 @select_beside_compare(i8 %x, i8 %y) {
  %a = icmp slt i8 %x, %y
  %b = sext i8 %x to i32
  %c = select i1 %a, i32 %b, i32 -5
  ret i32 %c
}

; CHECK-LABEL: @select_beside_compare.not(
; CHECK-NEXT: %a = icmp slt i8 %x, %y
; CHECK-NEXT: %b = sext i8 %x to i32
; CHECK-NEXT: %c = select i1 %a, i32 %b, i32 200
; CHECK-NEXT: ret i32 %c
define i32 @select_beside_compare.not(i8 %x, i8 %y) {
  %a = icmp slt i8 %x, %y
  %b = sext i8 %x to i32
  %c = select i1 %a, i32 %b, i32 200
  ret i32 %c
}

; CHECK-LABEL: @phi_of_casts(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %0 = phi i8 [ %x, %entry ], [ %y, %then ]
; CHECK-NEXT: %c = zext i8 %0 to i32
; CHECK-NEXT: ret i32 %c
define i32 @phi_of_casts(i1 %k, i8 %x, i8 %y) {
entry:
  %a = zext i8 %x to i32
  br i1 %k, label %then, label %join
then:
  %b = zext i8 %y to i32
  br label %join
join:
  %c = phi i32 [ %a, %entry ], [ %b, %then ]
  ret i32 %c
}

; CHECK-LABEL: @phi_of_casts.not(
; CHECK-NEXT: entry:
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: %b = sext i8 %y to i32
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %c = phi i32 [ %a, %entry ], [ %b, %then ]
; CHECK-NEXT: ret i32 %c
define i32 @phi_of_casts.not(i1 %k, i8 %x, i8 %y) {
entry:
  %a = zext i8 %x to i32
  br i1 %k, label %then, label %join
then:
  %b = sext i8 %y to i32
  br label %join
join:
  %c = phi i32 [ %a, %entry ], [ %b, %then ]
  ret i32 %c
}

; CHECK-LABEL: @operator_of_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: %0 = icmp eq i8 %x, 10
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %c = phi i1 [ false, %entry ], [ %0, %then ]
; CHECK-NEXT: ret i1 %c
define i1 @operator_of_phi(i1 %k, i8 %x) {
entry:
  br i1 %k, label %then, label %join
then:
  %a = zext i8 %x to i32
  br label %join
join:
  %b = phi i32 [ -1, %entry ], [ %a, %then ]
  %c = icmp eq i32 %b, 10
  ret i1 %c
}

; CHECK-LABEL: @operator_of_phi.not(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %k, label %then, label %join
; CHECK: then:
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %b = phi i32 [ -1, %entry ], [ %a, %then ]
; CHECK-NEXT: %c = icmp eq i32 %b, %y
; CHECK-NEXT: ret i1 %c
define i1 @operator_of_phi.not(i1 %k, i8 %x, i32 %y) {
entry:
  br i1 %k, label %then, label %join
then:
  %a = zext i8 %x to i32
  br label %join
join:
  %b = phi i32 [ -1, %entry ], [ %a, %then ]
  %c = icmp eq i32 %b, %y
  ret i1 %c
}
