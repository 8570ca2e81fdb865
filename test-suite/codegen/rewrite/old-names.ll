; Intrinsics that LLVM has renamed, or has dropped for plain IR. As there, those of x86 work on any target.

; REQUIRES: all-targets
; RUN: run-on all %s | irc-filecheck %s
; RUN: irc-opt -O2 %s | run-on mips,x86-64 - | irc-filecheck %s

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@memory = global <4 x i32> <i32 11, i32 12, i32 13, i32 14>
declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %v) noinline {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @cases(<4 x i32> %a, <4 x i32> %b, <4 x i1> %on, i32 %three) noinline {
  ; CHECK: 4 3 -2 1
  %reversed = call <4 x i32> @llvm.experimental.vector.reverse.v4i32(<4 x i32> %a)
  call void @show(<4 x i32> %reversed)

  ; CHECK-NEXT: 11 12 13 14
  %barrier.1 = call ptr @llvm.invariant.group.barrier.p0(ptr @memory)
  %guard = alloca ptr
  call void @llvm.stackprotector(ptr %barrier.1, ptr %guard)
  call void @llvm.stackprotectorcheck(ptr %guard)
  %barrier.2 = load ptr, ptr %guard
  %barrier = load <4 x i32>, ptr %barrier.2
  call void @show(<4 x i32> %barrier)

  ; CHECK-NEXT: 16896 0 0 0
  %half.2 = sitofp i32 %three to double
  %half.3 = call i16 @llvm.convert.to.fp16.f64(double %half.2)
  %half.1 = zext i16 %half.3 to i32
  %half = insertelement <4 x i32> zeroinitializer, i32 %half.1, i32 0
  call void @show(<4 x i32> %half)

  ; CHECK-NEXT: 3 0 0 0
  %single.2 = call float @llvm.convert.from.fp16.f32(i16 %half.3)
  %single.1 = fptosi float %single.2 to i32
  %single = insertelement <4 x i32> zeroinitializer, i32 %single.1, i32 0
  call void @show(<4 x i32> %single)

  ; CHECK-NEXT: 5 -2 3 -8
  %larger = call <4 x i32> @llvm.x86.sse41.pmaxud(<4 x i32> %a, <4 x i32> %b)
  call void @show(<4 x i32> %larger)

  ; CHECK-NEXT: 1 2 3 4
  %sizes = call <4 x i32> @llvm.x86.ssse3.pabs.d.128(<4 x i32> %a)
  call void @show(<4 x i32> %sizes)

  ; CHECK-NEXT: 0 0 -1 -1
  %greater = call <4 x i32> @llvm.x86.sse2.pcmpgt.d(<4 x i32> %a, <4 x i32> %b)
  call void @show(<4 x i32> %greater)

  ; CHECK-NEXT: 32767 -32768 3 0
  %clamped.1 = call <8 x i16> @llvm.x86.sse2.padds.w(<8 x i16> <i16 32767, i16 -32768, i16 1, i16 0, i16 0, i16 0, i16 0, i16 0>, <8 x i16> <i16 1, i16 -1, i16 2, i16 0, i16 0, i16 0, i16 0, i16 0>)
  %clamped = call <4 x i32> @llvm.x86.sse41.pmovsxwd(<8 x i16> %clamped.1)
  call void @show(<4 x i32> %clamped)

  ; CHECK-NEXT: 4 3 -2 -2
  %shuffled = call <4 x i32> @llvm.x86.sse2.pshuf.d(<4 x i32> %a, i8 91)
  call void @show(<4 x i32> %shuffled)

  ; CHECK-NEXT: 1 6 0 4
  %blended = call <4 x i32> @llvm.x86.avx2.pblendd.128(<4 x i32> %a, <4 x i32> %b, i8 6)
  call void @show(<4 x i32> %blended)

  ; CHECK-NEXT: 0 1 -2 3
  %shifted.1 = bitcast <4 x i32> %a to <2 x i64>
  %shifted.2 = call <2 x i64> @llvm.x86.sse2.psll.dq(<2 x i64> %shifted.1, i32 32)
  %shifted = bitcast <2 x i64> %shifted.2 to <4 x i32>
  call void @show(<4 x i32> %shifted)

  ; CHECK-NEXT: 2 4 4 4
  %root.1 = call <4 x float> @llvm.x86.sse.sqrt.ss(<4 x float> splat (float 4.0))
  %root = fptosi <4 x float> %root.1 to <4 x i32>
  call void @show(<4 x i32> %root)

  ; CHECK-NEXT: -15 -35 -15 -15
  %fused.1 = call <4 x float> @llvm.x86.fma.vfnmsub.ps(<4 x float> <float 2.0, float 6.0, float 2.0, float 2.0>, <4 x float> splat (float 5.0), <4 x float> splat (float 5.0))
  %fused = fptosi <4 x float> %fused.1 to <4 x i32>
  call void @show(<4 x i32> %fused)

  ; CHECK-NEXT: 5 6 0 -8
  call void @llvm.x86.sse2.storeu.dq(ptr @memory, <4 x i32> %b)
  %stored = call <4 x i32> @llvm.x86.sse41.movntdqa(ptr @memory)
  call void @show(<4 x i32> %stored)

  ret void
}

define i32 @main() {
  call void @cases(<4 x i32> <i32 1, i32 -2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 0, i32 -8>, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, i32 3)
  ret i32 0
}
