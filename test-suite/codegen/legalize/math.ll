; The float intrinsics that go to the C library, and those whose results have two parts.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)
declare void @show64(i64)
declare void @show_double(double)

define void @parts(double %x, half %h) {
; CHECK: -0.65625
; CHECK-NEXT: 4
  %split = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  %fraction = extractvalue { double, i32 } %split, 0
  %exponent = extractvalue { double, i32 } %split, 1
  call void @show_double(double %fraction)
  call void @show(i32 %exponent)
; CHECK-NEXT: 2
  %both = call { half, half } @llvm.modf.f16(half %h)
  %whole = extractvalue { half, half } %both, 1
  %wide = fpext half %whole to double
  call void @show_double(double %wide)
; CHECK-NEXT: 1
  %pairs = call { <2 x double>, <2 x double> } @llvm.sincos.v2f64(<2 x double> <double 1.0, double 0.0>)
  %cosines = extractvalue { <2 x double>, <2 x double> } %pairs, 1
  %cosine = extractelement <2 x double> %cosines, i32 1
  call void @show_double(double %cosine)
; CHECK-NEXT: 5.5
  %ordered = call double @llvm.vector.reduce.fadd.v2f64(double 4.0, <2 x double> <double 1.0, double 0.5>)
  call void @show_double(double %ordered)
; CHECK-NEXT: 3
  %largest = call double @llvm.vector.reduce.fmax.v3f64(<3 x double> <double 0x7FF8000000000000, double 3.0, double 2.0>)
  call void @show_double(double %largest)
  ret void
}

define i32 @main() {
  call void @parts(double -10.5, half 2.5)
; CHECK-NEXT: 1024
  %r2 = call double @llvm.pow.f64(double 2.0, double 10.0)
  call void @show_double(double %r2)
; CHECK-NEXT: 0.125
  %r3 = call double @llvm.powi.f64.i32(double 2.0, i32 -3)
  call void @show_double(double %r3)
; CHECK-NEXT: 48
  %r4 = call double @llvm.ldexp.f64.i32(double 3.0, i32 4)
  call void @show_double(double %r4)
; CHECK-NEXT: inf
  %r5 = call double @llvm.ldexp.f64.i64(double 3.0, i64 u0x100000000)
  call void @show_double(double %r5)
; CHECK-NEXT: 100
  %r6 = call double @llvm.exp10.f64(double 2.0)
  call void @show_double(double %r6)
; CHECK-NEXT: 3
  %r7 = call double @llvm.log2.f64(double 8.0)
  call void @show_double(double %r7)
; CHECK-NEXT: 0.785398
  %r8 = call double @llvm.atan2.f64(double 1.0, double 1.0)
  call void @show_double(double %r8)
; CHECK-NEXT: 2
  %r9 = call double @llvm.rint.f64(double 2.5)
  call void @show_double(double %r9)
; CHECK-NEXT: 7
  %r10 = call double @llvm.fmuladd.f64(double 2.0, double 3.0, double 1.0)
  call void @show_double(double %r10)
; CHECK-NEXT: 1
  %r11 = call double @llvm.minnum.f64(double 1.0, double 0x7FF8000000000000)
  call void @show_double(double %r11)
; CHECK-NEXT: 1
  %r12 = call double @llvm.maxnum.f64(double 0x7FF8000000000000, double 1.0)
  call void @show_double(double %r12)
; CHECK-NEXT: -3
  %r13 = call i32 @llvm.lround.i32.f32(float -2.5)
  call void @show(i32 %r13)
; CHECK-NEXT: 200000000
  %r14 = call i64 @llvm.llrint.i64.f64(double 8589934592.25)
  call void @show64(i64 %r14)
  ret i32 0
}
