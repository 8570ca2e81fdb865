; `noimplicitfloat` does not change the convention, so a variadic function still finds its doubles.
; REQUIRES: x86-64
; RUN: run-on x86-64 %s --exit=25

define double @first(i32 %count, ...) noimplicitfloat {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %x = va_arg ptr %list, double
  ret double %x
}

define i32 @main() {
  %x = call double (i32, ...) @first(i32 1, double 25.0)
  %r = fptosi double %x to i32
  ret i32 %r
}
