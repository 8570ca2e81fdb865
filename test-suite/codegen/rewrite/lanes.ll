; The intrinsics that arrange, count and search lanes, and those with a mask and a count.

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
  ; CHECK: 0 1 2 3
  %steps = call <4 x i32> @llvm.stepvector()
  call void @show(<4 x i32> %steps)

  ; CHECK-NEXT: 1 1 0 0
  %active.1 = call <4 x i1> @llvm.get.active.lane.mask(i32 %three, i32 5)
  %active = zext <4 x i1> %active.1 to <4 x i32>
  call void @show(<4 x i32> %active)

  ; CHECK-NEXT: 1 0 0 0
  %before.1 = call i32 @llvm.experimental.cttz.elts(<4 x i1> %on, i1 false)
  %before = insertelement <4 x i32> zeroinitializer, i32 %before.1, i32 0
  call void @show(<4 x i32> %before)

  ; CHECK-NEXT: 4 0 0 0
  %none.1 = call i32 @llvm.experimental.cttz.elts(<4 x i32> zeroinitializer, i1 false)
  %none = insertelement <4 x i32> zeroinitializer, i32 %none.1, i32 0
  call void @show(<4 x i32> %none)

  ; CHECK-NEXT: -2 3 4 5
  %left = call <4 x i32> @llvm.vector.splice.left(<4 x i32> %a, <4 x i32> %b, i32 1)
  call void @show(<4 x i32> %left)

  ; CHECK-NEXT: 4 5 6 0
  %right = call <4 x i32> @llvm.experimental.vector.splice.v4i32(<4 x i32> %a, <4 x i32> %b, i32 -1)
  call void @show(<4 x i32> %right)

  ; CHECK-NEXT: 3 4 0 -8
  %moved.1 = call <2 x i32> @llvm.vector.extract(<4 x i32> %a, i64 2)
  %moved = call <4 x i32> @llvm.vector.insert(<4 x i32> %b, <2 x i32> %moved.1, i64 0)
  call void @show(<4 x i32> %moved)

  ; CHECK-NEXT: 3 0 4 -8
  %woven.1 = call <8 x i32> @llvm.vector.interleave2(<4 x i32> %a, <4 x i32> %b)
  %woven = call <4 x i32> @llvm.vector.extract(<8 x i32> %woven.1, i64 4)
  call void @show(<4 x i32> %woven)

  ; CHECK-NEXT: 5 6 0 -8
  %odd.1 = call { <4 x i32>, <4 x i32> } @llvm.vector.deinterleave2(<8 x i32> %woven.1)
  %odd = extractvalue { <4 x i32>, <4 x i32> } %odd.1, 1
  call void @show(<4 x i32> %odd)

  ; CHECK-NEXT: 5 5 7 -4
  %sums = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> splat (i32 1), <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 3, i32 2, i32 3, i32 -9>)
  call void @show(<4 x i32> %sums)

  ; CHECK-NEXT: -2 4 0 -8
  %packed = call <4 x i32> @llvm.experimental.vector.compress(<4 x i32> %a, <4 x i1> %on, <4 x i32> %b)
  call void @show(<4 x i32> %packed)

  ; CHECK-NEXT: 4 0 0 0
  %last.1 = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %a, <4 x i1> %on, i32 9)
  %last = insertelement <4 x i32> zeroinitializer, i32 %last.1, i32 0
  call void @show(<4 x i32> %last)

  ; CHECK-NEXT: 0 0 0 1
  %found.1 = call <4 x i1> @llvm.experimental.vector.match(<4 x i32> %a, <2 x i32> <i32 1, i32 4>, <4 x i1> %on)
  %found = zext <4 x i1> %found.1 to <4 x i32>
  call void @show(<4 x i32> %found)

  ; CHECK-NEXT: 5 0 0 -8
  %divided.1 = call <4 x i32> @llvm.vp.sdiv(<4 x i32> %a, <4 x i32> %b, <4 x i1> %on, i32 4)
  %divided = call <4 x i32> @llvm.vp.merge(<4 x i1> %on, <4 x i32> %divided.1, <4 x i32> %b, i32 %three)
  call void @show(<4 x i32> %divided)

  ; CHECK-NEXT: 98 0 0 0
  %total.1 = call i32 @llvm.vp.reduce.add(i32 100, <4 x i32> %a, <4 x i1> %on, i32 %three)
  %total = insertelement <4 x i32> zeroinitializer, i32 %total.1, i32 0
  call void @show(<4 x i32> %total)

  ; CHECK-NEXT: 11 -2 13 14
  call void @llvm.vp.store(<4 x i32> %a, ptr @memory, <4 x i1> %on, i32 %three)
  %stored = load <4 x i32>, ptr @memory
  call void @show(<4 x i32> %stored)

  ret void
}

define i32 @main() {
  call void @cases(<4 x i32> <i32 1, i32 -2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 0, i32 -8>, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, i32 3)
  ret i32 0
}
