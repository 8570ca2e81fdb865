; Soft-float code holds no FPU instruction, and computes the same bits as the FPU, NaNs included.
; REQUIRES: mips, mipsel
; RUN: irc-llc -mtriple=mipsel-linux-gnu -float-abi=soft -O2 %s -o %t.s
; RUN: irc-filecheck %s < %t.s --implicit-check-not='{{[$]f[0-9]}}'
; RUN: run-on mips,mipsel %s > %t.hard
; RUN: run-on mips,mipsel -float-abi=soft %s > %t.soft
; RUN: diff %t.hard %t.soft
; RUN: irc-filecheck %s --check-prefix=SUM < %t.soft

; CHECK: .weak __irc_adddf3
; 0.1 + 0.2
; SUM: 3fd3333333333334

@values = constant [14 x double] [
  double 0.1, double 0.2, double 0.0, double -0.0, double 1.0, double -2.5, double 16777217.0, double 1.0e308,
  double 1.0e-40, double 0x0000000000000003, double 0x7FF0000000000000, double 0xFFF0000000000000,
  double 0x7FF7FFFFFFFFFFFF, double -3.0e18]
@format = constant [9 x i8] c"%016llx\0A\00"

declare i32 @printf(ptr, ...)
declare double @llvm.sqrt.f64(double)
declare i32 @llvm.fptosi.sat.i32.f64(double)

define void @show(i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits)
  ret void
}

define void @show.double(double %value) {
  %bits = bitcast double %value to i64
  call void @show(i64 %bits)
  ret void
}

define void @show.float(float %value) {
  %bits = bitcast float %value to i32
  %wide = zext i32 %bits to i64
  call void @show(i64 %wide)
  ret void
}

define void @compute(double %a, double %b) {
  %sum = fadd double %a, %b
  call void @show.double(double %sum)
  %difference = fsub double %a, %b
  call void @show.double(double %difference)
  %product = fmul double %a, %b
  call void @show.double(double %product)
  %quotient = fdiv double %a, %b
  call void @show.double(double %quotient)
  %root = call double @llvm.sqrt.f64(double %sum)
  call void @show.double(double %root)

  %x = fptrunc double %a to float
  %y = fptrunc double %b to float
  %narrow.sum = fadd float %x, %y
  %narrow.product = fmul float %narrow.sum, %y
  call void @show.float(float %narrow.product)
  %narrow.quotient = fdiv float %x, %y
  %widened = fpext float %narrow.quotient to double
  call void @show.double(double %widened)

  %whole = call i32 @llvm.fptosi.sat.i32.f64(double %product)
  %rounded = sitofp i32 %whole to float
  call void @show.float(float %rounded)
  %less = fcmp olt double %a, %b
  %not.less = fcmp uge float %x, %y
  %equal = fcmp ueq double %a, %b
  %first = select i1 %less, i64 1, i64 0
  %second = select i1 %not.less, i64 2, i64 0
  %third = select i1 %equal, i64 4, i64 0
  %both = or i64 %first, %second
  %all = or i64 %both, %third
  call void @show(i64 %all)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %pair = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = udiv i32 %pair, 14
  %column = urem i32 %pair, 14
  %a.address = getelementptr double, ptr @values, i32 %row
  %b.address = getelementptr double, ptr @values, i32 %column
  %a = load double, ptr %a.address
  %b = load double, ptr %b.address
  call void @compute(double %a, double %b)
  %next = add i32 %pair, 1
  %more = icmp ult i32 %next, 196
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
