; Atomic instructions that give a condition, or one bit of the old value.

; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s | irc-filecheck %s --check-prefix=OUT
; OUT: 0 1 1 1 0 1, 0 8 8 1 0, 0 0 1

; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; CHECK: lock subl $1, count
; CHECK-NEXT: sete

; RUN: not irc-llc -march=mips %s -o - 2>&1 | irc-filecheck %s --check-prefix=MIPS
; MIPS: cannot compile this use of `llvm.x86.atomic.sub.cc` for this target

@count = internal global i32 2
@byte = internal global i8 127
@bits = internal global [2 x i32] zeroinitializer
@format = private constant [45 x i8] c"%d %d %d %d %d %d, %d %d %d %d %d, %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  ; The conditions are numbered as x86 encodes them: 0 is overflow, 4 equal, 5 not equal and 8 sign.
  %a = call i8 @llvm.x86.atomic.sub.cc.i32(ptr @count, i32 1, i32 4)
  %b = call i8 @llvm.x86.atomic.sub.cc.i32(ptr @count, i32 1, i32 4)
  %c = call i8 @llvm.x86.atomic.add.cc.i8(ptr @byte, i8 1, i32 0)
  %d = call i8 @llvm.x86.atomic.or.cc.i32(ptr @count, i32 -8, i32 8)
  %e = call i8 @llvm.x86.atomic.and.cc.i32(ptr @count, i32 7, i32 5)
  %f = call i8 @llvm.x86.atomic.xor.cc.i8(ptr @byte, i8 -128, i32 4)
  %set = call i32 @llvm.x86.atomic.bts.i32(ptr @bits, i8 3)
  %again = call i32 @llvm.x86.atomic.bts.i32(ptr @bits, i8 3)
  %flipped = call i32 @llvm.x86.atomic.btc.i32(ptr @bits, i8 3)
  call i8 @llvm.x86.atomic.bts.rm.i32(ptr @bits, i32 37)
  %g = call i8 @llvm.x86.atomic.btr.rm.i32(ptr @bits, i32 37)
  %h = call i8 @llvm.x86.atomic.btc.rm.i32(ptr @bits, i32 32)
  %count = load i32, ptr @count
  %low = load i32, ptr @bits
  %high = load i32, ptr getelementptr (i32, ptr @bits, i32 1)
  call i32 (ptr, ...) @printf(ptr @format, i8 zeroext %a, i8 zeroext %b, i8 zeroext %c, i8 zeroext %d, i8 zeroext %e, i8 zeroext %f, i32 %set, i32 %again, i32 %flipped, i8 zeroext %g, i8 zeroext %h, i32 %count, i32 %low, i32 %high)
  ret i32 0
}
