; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK-LABEL: @order_of_sum(
; CHECK-NEXT: %b = icmp slt i8 %x, 15
; CHECK-NEXT: ret i1 %b
define i1 @order_of_sum(i8 %x) {
  %a = add nsw i8 %x, 5
  %b = icmp slt i8 %a, 20
  ret i1 %b
}

; CHECK-LABEL: @order_of_sum.not(
; CHECK-NEXT: %a = add nuw i8 %x, 5
; CHECK-NEXT: %b = icmp slt i8 %a, 20
; CHECK-NEXT: ret i1 %b
define i1 @order_of_sum.not(i8 %x) {
  %a = add nuw i8 %x, 5
  %b = icmp slt i8 %a, 20
  ret i1 %b
}

; CHECK-LABEL: @shared_term(
; CHECK-NEXT: %c = icmp ult i8 %y, %z
; CHECK-NEXT: ret i1 %c
define i1 @shared_term(i8 %x, i8 %y, i8 %z) {
  %a = add nuw i8 %x, %y
  %b = add nuw i8 %z, %x
  %c = icmp ult i8 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @shared_term.not(
; CHECK-NEXT: %a = add nuw i8 %x, %y
; CHECK-NEXT: %b = add i8 %z, %x
; CHECK-NEXT: %c = icmp ult i8 %a, %b
; CHECK-NEXT: ret i1 %c
define i1 @shared_term.not(i8 %x, i8 %y, i8 %z) {
  %a = add nuw i8 %x, %y
  %b = add i8 %z, %x
  %c = icmp ult i8 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @equality_of_scaled(
; CHECK-NEXT: %b = icmp eq i8 %x, -24
; CHECK-NEXT: ret i1 %b
define i1 @equality_of_scaled(i8 %x) {
  %a = sdiv exact i8 %x, 12
  %b = icmp eq i8 %a, -2
  ret i1 %b
}

; CHECK-LABEL: @equality_of_scaled.not(
; CHECK-NEXT: %a = sdiv i8 %x, 12
; CHECK-NEXT: %b = icmp eq i8 %a, -2
; CHECK-NEXT: ret i1 %b
define i1 @equality_of_scaled.not(i8 %x) {
  %a = sdiv i8 %x, 12
  %b = icmp eq i8 %a, -2
  ret i1 %b
}

; CHECK-LABEL: @test_of_shifted_bits(
; CHECK-NEXT: %1 = and i8 %x, 20
; CHECK-NEXT: %c = icmp eq i8 %1, 4
; CHECK-NEXT: ret i1 %c
define i1 @test_of_shifted_bits(i8 %x) {
  %a = lshr i8 %x, 2
  %b = and i8 %a, 5
  %c = icmp eq i8 %b, 1
  ret i1 %c
}

; CHECK-LABEL: @test_of_shifted_bits.not(
; CHECK-NEXT: %a = lshr i8 %x, 2
; CHECK-NEXT: %b = and i8 %a, 13
; CHECK-NEXT: %c = icmp ult i8 %b, 5
; CHECK-NEXT: ret i1 %c
define i1 @test_of_shifted_bits.not(i8 %x) {
  %a = lshr i8 %x, 2
  %b = and i8 %a, 13
  %c = icmp ult i8 %b, 5
  ret i1 %c
}

; CHECK-LABEL: @test_of_one_bit(
; CHECK-NEXT: %a = and i8 %x, 4
; CHECK-NEXT: %b = icmp ne i8 %a, 0
; CHECK-NEXT: ret i1 %b
define i1 @test_of_one_bit(i8 %x) {
  %a = and i8 %x, 4
  %b = icmp eq i8 %a, 4
  ret i1 %b
}

; CHECK-LABEL: @test_of_one_bit.not(
; CHECK-NEXT: %a = and i8 %x, 6
; CHECK-NEXT: %b = icmp eq i8 %a, 6
; CHECK-NEXT: ret i1 %b
define i1 @test_of_one_bit.not(i8 %x) {
  %a = and i8 %x, 6
  %b = icmp eq i8 %a, 6
  ret i1 %b
}

; CHECK-LABEL: @divisible_by_power(
; CHECK-NEXT: %1 = and i8 %x, 3
; CHECK-NEXT: %b = icmp ne i8 %1, 0
; CHECK-NEXT: ret i1 %b
define i1 @divisible_by_power(i8 %x) {
  %a = srem i8 %x, 4
  %b = icmp ne i8 %a, 0
  ret i1 %b
}

; CHECK-LABEL: @divisible_by_power.not(
; CHECK-NEXT: %a = srem i8 %x, 4
; CHECK-NEXT: %b = icmp ne i8 %a, 1
; CHECK-NEXT: ret i1 %b
define i1 @divisible_by_power.not(i8 %x) {
  %a = srem i8 %x, 4
  %b = icmp ne i8 %a, 1
  ret i1 %b
}

; CHECK-LABEL: @compare_of_select(
; CHECK-NEXT: %1 = icmp eq i8 %x, 0
; CHECK-NEXT: %b = select i1 %c, i1 true, i1 %1
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_select(i1 %c, i8 %x) {
  %a = select i1 %c, i8 0, i8 %x
  %b = icmp eq i8 %a, 0
  ret i1 %b
}

; CHECK-LABEL: @compare_of_select.not(
; CHECK-NEXT: %a = select i1 %c, i8 %y, i8 %x
; CHECK-NEXT: %b = icmp eq i8 %a, 0
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_select.not(i1 %c, i8 %x, i8 %y) {
  %a = select i1 %c, i8 %y, i8 %x
  %b = icmp eq i8 %a, 0
  ret i1 %b
}

; CHECK-LABEL: @compare_of_constant_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %c, label %other, label %join
; CHECK: other:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %b = phi i1 [ true, %entry ], [ false, %other ]
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_constant_phi(i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %a = phi i8 [ 3, %entry ], [ 9, %other ]
  %b = icmp ult i8 %a, 5
  ret i1 %b
}

; CHECK-LABEL: @compare_of_constant_phi.not(
; CHECK-NEXT: entry:
; CHECK-NEXT: br i1 %c, label %other, label %join
; CHECK: other:
; CHECK-NEXT: br label %join
; CHECK: join:
; CHECK-NEXT: %a = phi i8 [ 3, %entry ], [ %x, %other ]
; CHECK-NEXT: %b = icmp ult i8 %a, 5
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_constant_phi.not(i1 %c, i8 %x) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %a = phi i8 [ 3, %entry ], [ %x, %other ]
  %b = icmp ult i8 %a, 5
  ret i1 %b
}

; CHECK-LABEL: @join_logical_compares(
; CHECK-NEXT: %1 = add i8 %x, -48
; CHECK-NEXT: %c = icmp ult i8 %1, 10
; CHECK-NEXT: ret i1 %c
define i1 @join_logical_compares(i8 %x) {
  %a = icmp sgt i8 %x, 47
  %b = icmp slt i8 %x, 58
  %c = select i1 %a, i1 %b, i1 false
  ret i1 %c
}

; CHECK-LABEL: @join_logical_compares.not(
; CHECK-NEXT: %a = icmp sgt i8 %x, 47
; CHECK-NEXT: %b = icmp slt i8 %y, 58
; CHECK-NEXT: %c = select i1 %a, i1 %b, i1 false
; CHECK-NEXT: ret i1 %c
define i1 @join_logical_compares.not(i8 %x, i8 %y) {
  %a = icmp sgt i8 %x, 47
  %b = icmp slt i8 %y, 58
  %c = select i1 %a, i1 %b, i1 false
  ret i1 %c
}

; CHECK-LABEL: @join_bit_tests(
; CHECK-NEXT: %1 = and i8 %x, 9
; CHECK-NEXT: %c = icmp ne i8 %1, 0
; CHECK-NEXT: ret i1 %c
define i1 @join_bit_tests(i8 %x) {
  %m = and i8 %x, 1
  %n = and i8 %x, 8
  %a = icmp ne i8 %m, 0
  %b = icmp ne i8 %n, 0
  %c = select i1 %a, i1 true, i1 %b
  ret i1 %c
}

; CHECK-LABEL: @join_bit_tests.not(
; CHECK-NEXT: %m = and i8 %x, 3
; CHECK-NEXT: %n = and i8 %x, 8
; CHECK-NEXT: %a = icmp ne i8 %m, 0
; CHECK-NEXT: %b = icmp ne i8 %n, 0
; CHECK-NEXT: %c = select i1 %a, i1 %b, i1 false
; CHECK-NEXT: ret i1 %c
define i1 @join_bit_tests.not(i8 %x) {
  %m = and i8 %x, 3
  %n = and i8 %x, 8
  %a = icmp ne i8 %m, 0
  %b = icmp ne i8 %n, 0
  %c = select i1 %a, i1 %b, i1 false
  ret i1 %c
}

; CHECK-LABEL: @switch_on_offset(
; CHECK-NEXT: switch i8 %x, label %other [
; CHECK-NEXT: i8 -2, label %one
; CHECK-NEXT: ]
; CHECK: one:
; CHECK-NEXT: ret i8 7
; CHECK: other:
; CHECK-NEXT: ret i8 9
define i8 @switch_on_offset(i8 %x) {
  %a = add i8 %x, 3
  switch i8 %a, label %other [ i8 1, label %one ]
one:
  ret i8 7
other:
  ret i8 9
}

; CHECK-LABEL: @switch_on_offset.not(
; CHECK-NEXT: %a = mul i8 %x, 3
; CHECK-NEXT: switch i8 %a, label %other [
; CHECK-NEXT: i8 1, label %one
; CHECK-NEXT: ]
; CHECK: one:
; CHECK-NEXT: ret i8 7
; CHECK: other:
; CHECK-NEXT: ret i8 9
define i8 @switch_on_offset.not(i8 %x) {
  %a = mul i8 %x, 3
  switch i8 %a, label %other [ i8 1, label %one ]
one:
  ret i8 7
other:
  ret i8 9
}

; CHECK-LABEL: @compare_of_ordering(
; CHECK-NEXT: %b = icmp uge i8 %x, %y
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_ordering(i8 %x, i8 %y) {
  %a = call i8 @llvm.ucmp.i8.i8(i8 %x, i8 %y)
  %b = icmp ult i8 %a, 2
  ret i1 %b
}

; CHECK-LABEL: @compare_of_ordering.not(
; CHECK-NEXT: %a = call i8 @llvm.ucmp.i8.i8(i8 %x, i8 %y)
define i1 @compare_of_ordering.not(i8 %x, i8 %y, i8 %z) {
  %a = call i8 @llvm.ucmp.i8.i8(i8 %x, i8 %y)
  %b = icmp ult i8 %a, %z
  ret i1 %b
}
