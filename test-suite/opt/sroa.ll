; RUN: sed 's/ORDER/e/' %s | irc-opt -passes=sroa,instcombine -verify-each | irc-filecheck %s --check-prefixes=CHECK,LITTLE
; RUN: sed 's/ORDER/E/' %s | irc-opt -passes=sroa,instcombine -verify-each | irc-filecheck %s --check-prefixes=CHECK,BIG

target datalayout = "ORDER-p:32:32-i64:64-n32"

%pair = type { i32, float }

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

; CHECK-LABEL: @copied_fields(
; CHECK-NEXT: ret float %x
define float @copied_fields(float %x) {
  %a = alloca %pair
  %b = alloca %pair
  %a.1 = getelementptr %pair, ptr %a, i32 0, i32 1
  store i32 1, ptr %a
  store float %x, ptr %a.1
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 8, i1 false)
  %b.1 = getelementptr i8, ptr %b, i32 4
  %r = load float, ptr %b.1
  ret float %r
}

; CHECK-LABEL: @first_byte(
; LITTLE-NEXT: ret i8 4
; BIG-NEXT: ret i8 1
define i8 @first_byte() {
  %u = alloca i32
  store i32 16909060, ptr %u
  %r = load i8, ptr %u
  ret i8 %r
}

; CHECK-LABEL: @filled_then_joined(
; LITTLE-NEXT: ret i16 258
; BIG-NEXT: ret i16 513
define i16 @filled_then_joined() {
  %u = alloca [2 x i8]
  call void @llvm.memset.p0.i32(ptr %u, i8 1, i32 2, i1 false)
  store i8 2, ptr %u
  %r = load i16, ptr %u
  ret i16 %r
}

; Poison in one field does not reach its neighbour.
; CHECK-LABEL: @beside_poison(
; CHECK-NEXT: ret i16 %x
define i16 @beside_poison(i16 %x) {
  %u = alloca i32
  store i32 poison, ptr %u
  store i16 %x, ptr %u
  %r = load i16, ptr %u
  ret i16 %r
}

; Bytes that are only copied stay in memory, and the other end keeps its alignment.
; CHECK-LABEL: @passed_through(
; CHECK-NEXT: alloca [12 x i8]
; CHECK-NEXT: load i32, ptr %from, align 2
; CHECK: call void @llvm.memcpy.p0.p0.i32(ptr %{{.*}}, ptr align 2 %{{.*}}, i32 12, i1 false)
define i32 @passed_through(ptr %from, ptr %to) {
  %u = alloca [4 x i32]
  call void @llvm.memcpy.p0.p0.i32(ptr %u, ptr align 2 %from, i32 16, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %u, i32 16, i1 false)
  %r = load i32, ptr %u
  ret i32 %r
}

; CHECK-LABEL: @variable_index(
; CHECK-NEXT: alloca [2 x i32]
define i32 @variable_index(i32 %i) {
  %u = alloca [2 x i32]
  store i32 1, ptr %u
  %p = getelementptr [2 x i32], ptr %u, i32 0, i32 %i
  %r = load i32, ptr %p
  ret i32 %r
}
