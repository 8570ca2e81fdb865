; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @zero_offset(
; CHECK-NEXT: ret ptr %p
define ptr @zero_offset(ptr %p) {
  %a = getelementptr [2 x i8], ptr %p, i64 0, i64 0
  ret ptr %a
}

; CHECK-LABEL: @zero_offset.not(
; CHECK-NEXT: %a = getelementptr [2 x i8], ptr %p, i64 0, i64 1
; CHECK-NEXT: ret ptr %a
define ptr @zero_offset.not(ptr %p) {
  %a = getelementptr [2 x i8], ptr %p, i64 0, i64 1
  ret ptr %a
}

; CHECK-LABEL: @address_of_truncated(
; CHECK-NEXT: %b = and i64 %x, 4294967295
; CHECK-NEXT: ret i64 %b
define i64 @address_of_truncated(i64 %x) {
  %a = inttoptr i64 %x to ptr addrspace(1)
  %b = ptrtoint ptr addrspace(1) %a to i64
  ret i64 %b
}

; CHECK-LABEL: @address_of_truncated.not(
; CHECK-NEXT: ret i64 %x
define i64 @address_of_truncated.not(i64 %x) {
  %a = inttoptr i64 %x to ptr
  %b = ptrtoint ptr %a to i64
  ret i64 %b
}

; CHECK-LABEL: @address_of_offset(
; CHECK-NEXT: %c = add i64 %x, 20
; CHECK-NEXT: ret i64 %c
define i64 @address_of_offset(i64 %x) {
  %a = inttoptr i64 %x to ptr
  %b = getelementptr { i32, i32 }, ptr %a, i64 2, i32 1
  %c = ptrtoint ptr %b to i64
  ret i64 %c
}

; CHECK-LABEL: @address_of_offset.not(
; CHECK-NEXT: %b = getelementptr { i32, i32 }, ptr %p, i64 2, i32 1
; CHECK-NEXT: %c = ptrtoint ptr %b to i64
; CHECK-NEXT: ret i64 %c
define i64 @address_of_offset.not(i64 %x, ptr %p) {
  %a = inttoptr i64 %x to ptr
  %b = getelementptr { i32, i32 }, ptr %p, i64 2, i32 1
  %c = ptrtoint ptr %b to i64
  ret i64 %c
}

; CHECK-LABEL: @pointer_difference(
; CHECK-NEXT: %d = shl i64 %n, 2
; CHECK-NEXT: ret i64 %d
define i64 @pointer_difference(ptr %p, i64 %n) {
  %a = getelementptr i32, ptr %p, i64 %n
  %b = ptrtoint ptr %a to i64
  %c = ptrtoint ptr %p to i64
  %d = sub i64 %b, %c
  ret i64 %d
}

; CHECK-LABEL: @pointer_difference.not(
; CHECK-NEXT: %a = getelementptr i32, ptr %p, i64 %n
; CHECK-NEXT: %b = ptrtoint ptr %a to i64
; CHECK-NEXT: %c = ptrtoint ptr %q to i64
; CHECK-NEXT: %d = sub i64 %b, %c
; CHECK-NEXT: ret i64 %d
define i64 @pointer_difference.not(ptr %p, ptr %q, i64 %n) {
  %a = getelementptr i32, ptr %p, i64 %n
  %b = ptrtoint ptr %a to i64
  %c = ptrtoint ptr %q to i64
  %d = sub i64 %b, %c
  ret i64 %d
}

; CHECK-LABEL: @compare_of_addresses(
; CHECK-NEXT: %c = icmp ult ptr %p, %q
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_addresses(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %c = icmp ult i64 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_addresses.not(
; CHECK-NEXT: %a = ptrtoint ptr %p to i32
; CHECK-NEXT: %b = ptrtoint ptr %q to i32
; CHECK-NEXT: %c = icmp ult i32 %a, %b
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_addresses.not(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i32
  %b = ptrtoint ptr %q to i32
  %c = icmp ult i32 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @compare_of_integer_pointers(
; CHECK-NEXT: %b = icmp eq i64 %x, 0
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_integer_pointers(i64 %x) {
  %a = inttoptr i64 %x to ptr
  %b = icmp eq ptr %a, null
  ret i1 %b
}

; CHECK-LABEL: @compare_of_integer_pointers.not(
; CHECK-NEXT: %a = inttoptr i128 %x to ptr
; CHECK-NEXT: %b = icmp eq ptr %a, null
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_integer_pointers.not(i128 %x) {
  %a = inttoptr i128 %x to ptr
  %b = icmp eq ptr %a, null
  ret i1 %b
}

; CHECK-LABEL: @compare_of_offsets(
; CHECK-NEXT: %b = icmp eq i64 %n, 0
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_offsets(ptr %p, i64 %n) {
  %a = getelementptr i8, ptr %p, i64 %n
  %b = icmp eq ptr %a, %p
  ret i1 %b
}

; CHECK-LABEL: @compare_of_offsets.not(
; CHECK-NEXT: %a = getelementptr i8, ptr %p, i64 %n
; CHECK-NEXT: %b = icmp ult ptr %a, %p
; CHECK-NEXT: ret i1 %b
define i1 @compare_of_offsets.not(ptr %p, i64 %n) {
  %a = getelementptr i8, ptr %p, i64 %n
  %b = icmp ult ptr %a, %p
  ret i1 %b
}

; CHECK-LABEL: @both_addresses_null(
; CHECK-NEXT: %1 = icmp eq ptr %p, null
; CHECK-NEXT: %2 = icmp eq ptr %q, null
; CHECK-NEXT: %d = and i1 %1, %2
; CHECK-NEXT: ret i1 %d
define i1 @both_addresses_null(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %c = or i64 %a, %b
  %d = icmp eq i64 %c, 0
  ret i1 %d
}

; CHECK-LABEL: @both_addresses_null.not(
; CHECK-NEXT: %a = ptrtoint ptr %p to i32
; CHECK-NEXT: %b = ptrtoint ptr %q to i32
; CHECK-NEXT: %c = or i32 %a, %b
; CHECK-NEXT: %d = icmp eq i32 %c, 0
; CHECK-NEXT: ret i1 %d
define i1 @both_addresses_null.not(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i32
  %b = ptrtoint ptr %q to i32
  %c = or i32 %a, %b
  %d = icmp eq i32 %c, 0
  ret i1 %d
}

; CHECK-LABEL: @index_at_pointer_width(
; CHECK-NEXT: %b = getelementptr i8, ptr %p, i64 %n
; CHECK-NEXT: ret ptr %b
define ptr @index_at_pointer_width(ptr %p, i64 %n) {
  %a = zext i64 %n to i128
  %b = getelementptr i8, ptr %p, i128 %a
  ret ptr %b
}

; CHECK-LABEL: @index_at_pointer_width.not(
; CHECK-NEXT: %a = zext i32 %n to i64
; CHECK-NEXT: %b = getelementptr i8, ptr %p, i64 %a
; CHECK-NEXT: ret ptr %b
define ptr @index_at_pointer_width.not(ptr %p, i32 %n) {
  %a = zext i32 %n to i64
  %b = getelementptr i8, ptr %p, i64 %a
  ret ptr %b
}

; CHECK-LABEL: @pointer_of_wide_expression(
; CHECK-NEXT: %1 = add i32 %x, 4
; CHECK-NEXT: %b = inttoptr i32 %1 to ptr addrspace(1)
; CHECK-NEXT: ret ptr addrspace(1) %b
define ptr addrspace(1) @pointer_of_wide_expression(i32 %x) {
  %a = sext i32 %x to i64
  %c = add i64 %a, 4
  %b = inttoptr i64 %c to ptr addrspace(1)
  ret ptr addrspace(1) %b
}

; CHECK-LABEL: @pointer_of_wide_expression.not(
; CHECK-NEXT: %a = sext i32 %x to i64
; CHECK-NEXT: %c = add i64 %a, 4
; CHECK-NEXT: %b = inttoptr i64 %c to ptr
; CHECK-NEXT: ret ptr %b
define ptr @pointer_of_wide_expression.not(i32 %x) {
  %a = sext i32 %x to i64
  %c = add i64 %a, 4
  %b = inttoptr i64 %c to ptr
  ret ptr %b
}
