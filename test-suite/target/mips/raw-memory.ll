; The memory of C's `alloca()` is aligned to 16, whether its size is fixed or not.
; REQUIRES: mips
; RUN: run-on mips %s

@size = global i32 8

define i32 @main() {
entry:
  %n = load volatile i32, ptr @size
  %blocks = alloca [4 x ptr]
  %a = alloca i8, i32 8, align 8
  %b = alloca i8, i32 8, align 8
  %c = alloca i8, i32 %n, align 8
  %d = alloca i8, i32 %n, align 8
  %0 = insertelement <4 x ptr> poison, ptr %a, i32 0
  %1 = insertelement <4 x ptr> %0, ptr %b, i32 1
  %2 = insertelement <4 x ptr> %1, ptr %c, i32 2
  %3 = insertelement <4 x ptr> %2, ptr %d, i32 3
  store volatile <4 x ptr> %3, ptr %blocks, align 4
  %addresses = load volatile <4 x i32>, ptr %blocks, align 4
  %bits = call i32 @llvm.vector.reduce.or(<4 x i32> %addresses)
  %low = and i32 %bits, 15
  ret i32 %low
}
