; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare i8 @llvm.ctpop.i8(i8)

; CHECK-LABEL: @constant_operands(
; CHECK-NEXT: ret i32 16777216
define i32 @constant_operands() {
  %b = sitofp i32 16777217 to float
  %c = fptosi float %b to i32
  ret i32 %c
}

; CHECK-LABEL: @constant_operands.not(
; CHECK-NEXT: %a = sitofp i8 %x to float
; CHECK-NEXT: ret float %a
define float @constant_operands.not(i8 %x) {
  %a = sitofp i8 %x to float
  ret float %a
}

; CHECK-LABEL: @constant_arguments(
; CHECK-NEXT: ret i8 3
define i8 @constant_arguments() {
  %a = call i8 @llvm.ctpop.i8(i8 7)
  ret i8 %a
}

; CHECK-LABEL: @constant_arguments.not(
; CHECK-NEXT: %a = call i8 @llvm.ctpop.i8(i8 %x)
; CHECK-NEXT: ret i8 %a
define i8 @constant_arguments.not(i8 %x) {
  %a = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %a
}

; CHECK-LABEL: @constant_address(
; CHECK-NEXT: ret ptr inttoptr (i64 4096 to ptr)
define ptr @constant_address() {
  %a = inttoptr i64 4096 to ptr
  ret ptr %a
}

; CHECK-LABEL: @constant_address.not(
; CHECK-NEXT: %a = inttoptr i64 %x to ptr
; CHECK-NEXT: ret ptr %a
define ptr @constant_address.not(i64 %x) {
  %a = inttoptr i64 %x to ptr
  ret ptr %a
}

; CHECK-LABEL: @undef_lanes(
; CHECK-NEXT: %a = lshr <2 x i8> %x, splat (i8 3)
; CHECK-NEXT: ret <2 x i8> %a
define <2 x i8> @undef_lanes(<2 x i8> %x) {
  %a = lshr <2 x i8> %x, <i8 3, i8 undef>
  ret <2 x i8> %a
}

; CHECK-LABEL: @undef_lanes.not(
; CHECK-NEXT: %a = lshr <2 x i8> %x, <i8 3, i8 4>
; CHECK-NEXT: ret <2 x i8> %a
define <2 x i8> @undef_lanes.not(<2 x i8> %x) {
  %a = lshr <2 x i8> %x, <i8 3, i8 4>
  ret <2 x i8> %a
}
