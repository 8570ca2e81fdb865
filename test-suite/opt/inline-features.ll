; A function's features decide which registers its calls pass vectors in, so such a call stays in its function.
; REQUIRES: x86-64, avx2
; RUN: irc-opt -O2 %s -o %t.ll
; RUN: irc-filecheck %s < %t.ll
; RUN: run-on x86-64 %t.ll --exit=17
target triple = "x86_64-unknown-linux-gnu"

@lanes = global <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>

define <8 x i32> @doubled(<8 x i32> %v) noinline {
  %r = add <8 x i32> %v, %v
  ret <8 x i32> %r
}

define void @passes(ptr %p) {
  %v = load <8 x i32>, ptr %p
  %r = call <8 x i32> @doubled(<8 x i32> %v)
  store <8 x i32> %r, ptr %p
  ret void
}

define void @computes(ptr %p) {
  %v = load <8 x i32>, ptr %p
  %r = call <8 x i32> @llvm.uadd.sat(<8 x i32> %v, <8 x i32> splat (i32 1))
  store <8 x i32> %r, ptr %p
  ret void
}

; CHECK-LABEL: @main(
; CHECK: call void @passes(
; CHECK-NOT: @computes
; CHECK: ret
define i32 @main() "target-features"="+avx2" {
  call void @passes(ptr @lanes)
  call void @computes(ptr @lanes)
  %last = load volatile i32, ptr getelementptr (i32, ptr @lanes, i32 7)
  ret i32 %last
}
