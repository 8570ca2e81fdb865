; Fixed-point products and quotients, with four bits of fraction, round downward and may saturate.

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
  ; CHECK: 0 -1 0 -2
  %product = call <4 x i32> @llvm.smul.fix(<4 x i32> %a, <4 x i32> %b, i32 4)
  call void @show(<4 x i32> %product)

  ; CHECK-NEXT: 5 -11 16 21
  %quotient = call <4 x i32> @llvm.sdiv.fix(<4 x i32> %a, <4 x i32> splat (i32 3), i32 4)
  call void @show(<4 x i32> %quotient)

  ; CHECK-NEXT: 2147483647 -2147483648 0 16
  %signed = call <4 x i32> @llvm.smul.fix.sat(<4 x i32> <i32 2147483647, i32 -2147483647, i32 0, i32 8>, <4 x i32> splat (i32 32), i32 4)
  call void @show(<4 x i32> %signed)

  ; CHECK-NEXT: 8 -1 24 32
  %unsigned.1 = call <4 x i32> @llvm.umul.fix.sat(<4 x i32> %a, <4 x i32> splat (i32 32), i32 4)
  %unsigned = call <4 x i32> @llvm.udiv.fix.sat(<4 x i32> %unsigned.1, <4 x i32> splat (i32 4), i32 4)
  call void @show(<4 x i32> %unsigned)

  ret void
}

define i32 @main() {
  call void @cases(<4 x i32> <i32 1, i32 -2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 0, i32 -8>, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, i32 3)
  ret i32 0
}
