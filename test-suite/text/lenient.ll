; Odd spellings that LLVM reads, each with the meaning that it gives them.
; RUN: irc-opt -passes=verify %s | irc-filecheck %s

; Without a comma, `align` is an attribute, and not the variable's alignment.
; CHECK: @declared = external global i32 align 4
; CHECK: @defined = global i32 0, align 8 align 16 "key"
@declared = external global i32 align 4
@defined = global i32 0, align 8 align 16 "key"

; A format of one word keeps the last sixteen digits, or is zero if one more made it smaller. A longer one keeps its first.
; CHECK: @double = global double 1.0
; CHECK: @float = global float 2.0
; CHECK: @lost = global double 0.0
; CHECK: @extended = global x86_fp80 0xK3FFF8000000000000001{{$}}
; CHECK: @quad = global fp128 0xL000000000000000100003FFF00000002{{$}}
@double = global double 0x13FF0000000000000
@float = global float 0x14000000000000000
@lost = global double 0x73FF0000000000000
@extended = global x86_fp80 0xK3FFF8000000000000001AB
@quad = global fp128 0xL000000000000000100003FFF00000002AB

; CHECK: @escaped = global i8 0, code_model "large"
@escaped = global i8 0, code_model "l\61rge"

; An expression over literals is a number, whatever its flags say.
; CHECK-LABEL: @immediates(
; CHECK-NEXT: @llvm.ctlz.i8(i8 %x, i1 true)
; CHECK-NEXT: @llvm.cttz.i8(i8 %x, i1 false)
; CHECK-NEXT: @llvm.is.fpclass.f32(float %f, i32 3)
; CHECK-NEXT: @llvm.prefetch.p0(ptr %p, i32 0, i32 2, i32 1)
; CHECK-NEXT: getelementptr { i8, i8 }, ptr %p, i32 0, i32 1
; CHECK: i8 7, label %done
define void @immediates(i8 %x, float %f, ptr %p) {
  %a = call i8 @llvm.ctlz.i8(i8 %x, i1 trunc (i32 xor (i32 2, i32 3) to i1))
  %b = call i8 @llvm.cttz.i8(i8 %x, i1 add nuw (i1 true, i1 true))
  %c = call i1 @llvm.is.fpclass.f32(float %f, i32 extractelement (<2 x i32> <i32 9, i32 sub (i32 5, i32 2)>, i32 1))
  call void @llvm.prefetch.p0(ptr %p, i32 ptrtoint (ptr getelementptr (i8, ptr null, i32 0) to i32), i32 bitcast (float 0x36B0000000000000 to i32), i32 1)
  %d = getelementptr { i8, i8 }, ptr %p, i32 0, i32 sub (i32 2, i32 1)
  switch i8 %x, label %done [ i8 add (i8 3, i8 4), label %done ]
done:
  ret void
}

; CHECK-LABEL: @last_number(
; CHECK-NEXT: %1 = add i8 1, 2
define void @last_number() {
  %4294967295 = add i8 1, 2
  ret void
}
