; The va_arg instruction finds arguments in registers and on the stack, with their alignment.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show64(i64)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)

; Reads %n groups of an i32, a double and an i64.
define i64 @sum(i32 %n, ...) {
entry:
  %original = alloca [3 x i64]
  %list = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %original)
  call void @llvm.va_copy.p0(ptr %list, ptr %original)
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %new, %loop ]
  %int = va_arg ptr %list, i32
  %float = va_arg ptr %list, double
  %long = va_arg ptr %list, i64
  %a = zext i32 %int to i64
  %b = fptosi double %float to i64
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %long
  %new = add i64 %total, %abc
  %next = sub i32 %left, 1
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %new
}

define i64 @wide(i32, i32, i32, i32, i32, ...) {
  %list = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %list)
  %value = va_arg ptr %list, i128
  %byte = va_arg ptr %list, i8
  %high = lshr i128 %value, 64
  %a = trunc i128 %high to i64
  %b = zext i8 %byte to i64
  %sum = add i64 %a, %b
  ret i64 %sum
}

define i32 @main() {
; CHECK: 100000101
  %r1 = call i64 (i32, ...) @sum(i32 1, i32 1, double 256.0, i64 u0x100000000)
  call void @show64(i64 %r1)
; CHECK-NEXT: a00000a0a
  %r2 = call i64 (i32, ...) @sum(i32 10,
    i32 1, double 256.0, i64 u0x100000000, i32 1, double 256.0, i64 u0x100000000,
    i32 1, double 256.0, i64 u0x100000000, i32 1, double 256.0, i64 u0x100000000,
    i32 1, double 256.0, i64 u0x100000000, i32 1, double 256.0, i64 u0x100000000,
    i32 1, double 256.0, i64 u0x100000000, i32 1, double 256.0, i64 u0x100000000,
    i32 1, double 256.0, i64 u0x100000000, i32 1, double 256.0, i64 u0x100000000)
  call void @show64(i64 %r2)
; CHECK-NEXT: 77
  %r3 = call i64 (i32, i32, i32, i32, i32, ...) @wide(i32 0, i32 0, i32 0, i32 0, i32 0, i128 u0x700000000000000001, i8 7)
  call void @show64(i64 %r3)
  ret i32 0
}
