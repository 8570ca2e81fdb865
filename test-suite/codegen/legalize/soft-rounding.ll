; Formats that have no instructions follow the rounding mode too. Each line is for one mode: toward zero, to nearest,
; upward and downward. It has the lowest bits of 1/3 and -1/3, the highest of 1 - 1, fma(1, 1, -1), rint(1/3) and
; roundeven(1/3), then 1/3, 257 and 70000 in narrow formats, and -2^200 as a float.

; REQUIRES: all-targets
; RUN: run-on all %s | irc-filecheck %s --match-full-lines
; RUN: run-on i686 %s -mcpu=i686 -mattr=-sse | irc-filecheck %s --match-full-lines
; CHECK:      5555 5555 0 0 0 0 3eaa 4380 7bff ff7fffff
; CHECK-NEXT: 5555 5555 0 0 0 0 3eab 4380 7c00 ff800000
; CHECK-NEXT: 5556 5555 0 0 3fff 0 3eab 4381 7c00 ff7fffff
; CHECK-NEXT: 5555 5556 8000 8000 0 0 3eaa 4380 7bff ff800000

@format = private constant [31 x i8] c"%x %x %x %x %x %x %x %x %x %x\0A\00"
declare i32 @printf(ptr, ...)

define i32 @bits(fp128 %number, i128 %shift) {
  %all = bitcast fp128 %number to i128
  %moved = lshr i128 %all, %shift
  %low = trunc i128 %moved to i16
  %bits = zext i16 %low to i32
  ret i32 %bits
}

define void @show(i32 %mode) strictfp {
  %one = sitofp i32 1 to fp128
  %minus = sitofp i32 -1 to fp128
  %three = sitofp i32 3 to fp128
  %huge = shl i256 -1, 200
  call void @llvm.set.rounding(i32 %mode)
  %third = call fp128 @llvm.experimental.constrained.fdiv(fp128 %one, fp128 %three, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %minus.third = call fp128 @llvm.experimental.constrained.fdiv(fp128 %minus, fp128 %three, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %zero = call fp128 @llvm.experimental.constrained.fsub(fp128 %one, fp128 %one, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %fused = call fp128 @llvm.experimental.constrained.fma(fp128 %one, fp128 %one, fp128 %minus, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %whole = call fp128 @llvm.experimental.constrained.rint(fp128 %third, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %even = call fp128 @llvm.experimental.constrained.roundeven(fp128 %third, metadata !"fpexcept.strict") strictfp
  %short = call bfloat @llvm.experimental.constrained.fptrunc(fp128 %third, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %odd = call bfloat @llvm.experimental.constrained.sitofp(i32 257, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %large = call half @llvm.experimental.constrained.sitofp(i32 70000, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %beyond = call float @llvm.experimental.constrained.sitofp(i256 %huge, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.set.rounding(i32 1)
  %a = call i32 @bits(fp128 %third, i128 0)
  %b = call i32 @bits(fp128 %minus.third, i128 0)
  %c = call i32 @bits(fp128 %zero, i128 112)
  %d = call i32 @bits(fp128 %fused, i128 112)
  %e = call i32 @bits(fp128 %whole, i128 112)
  %f = call i32 @bits(fp128 %even, i128 112)
  %short.bits = bitcast bfloat %short to i16
  %g = zext i16 %short.bits to i32
  %odd.bits = bitcast bfloat %odd to i16
  %h = zext i16 %odd.bits to i32
  %large.bits = bitcast half %large to i16
  %i = zext i16 %large.bits to i32
  %j = bitcast float %beyond to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i, i32 %j)
  ret void
}

define i32 @main() strictfp {
  call void @show(i32 0)
  call void @show(i32 1)
  call void @show(i32 2)
  call void @show(i32 3)
  ret i32 0
}
