; Code that may not touch the vector registers still copies blocks, computes with floats and takes variadic arguments.
; REQUIRES: x86-64
; RUN: sed 's/ATTRIBUTES$/"target-features"="-sse" }/' %s > %t.x87.ll
; RUN: sed 's/ATTRIBUTES$/"use-soft-float"="true" }/' %s > %t.soft.ll
; RUN: sed '/; float$/d; s/ATTRIBUTES$/noimplicitfloat }/' %s > %t.implicit.ll
; RUN: cat %t.x87.ll | irc-llc -march=x86-64 | irc-filecheck %s
; RUN: cat %t.soft.ll | irc-llc -march=x86-64 | irc-filecheck %s --implicit-check-not=fld
; RUN: cat %t.implicit.ll | irc-llc -march=x86-64 | sed -n '/^main:/,$p' | irc-filecheck %s --check-prefixes=CHECK,MAIN
; RUN: run-on x86-64 %t.x87.ll --exit=21
; RUN: run-on x86-64 %t.soft.ll --exit=21
; RUN: run-on x86-64 %t.implicit.ll --exit=7
; MAIN: main:
; CHECK-NOT: xmm

; Where the convention needs such a register, the function is refused.
; RUN: echo 'define float @f() "target-features"="-sse" { ret float 1.0 }' | exits 1 irc-llc -march=x86-64 2>&1 | irc-filecheck %s --check-prefix=RESULT
; RESULT: cannot compile a float result, which goes in a vector register, without SSE
; RUN: echo 'define void @f(<16 x i32>) "target-cpu"="skylake-avx512" { ret void }' | exits 1 irc-llc -march=x86-64 2>&1 | irc-filecheck %s --check-prefix=AVX
; AVX: cannot compile a vector argument or result of more than 256 bits under AVX-512

@from = global [6 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 7]
@to = global [6 x i64] zeroinitializer
@result = global i32 0

define void @first(i32 %count, ...) #0 {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %n = va_arg ptr %list, i32
  store i32 %n, ptr @result
  %x = sitofp i32 %n to double ; float
  %y = fmul double %x, 3.125 ; float
  %m = fptosi double %y to i32 ; float
  store i32 %m, ptr @result ; float
  ret void
}

define i32 @main() #0 {
  call void @llvm.memcpy(ptr @to, ptr @from, i64 48, i1 false)
  call void @llvm.memset(ptr @from, i8 0, i64 48, i1 false)
  %last = load volatile i32, ptr getelementptr (i8, ptr @to, i64 40)
  call void (i32, ...) @first(i32 1, i32 %last)
  %r = load i32, ptr @result
  ret i32 %r
}

attributes #0 = { ATTRIBUTES
