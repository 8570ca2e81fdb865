; With cx16, every aligned atomic of 16 bytes is inline.
; REQUIRES: x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=ASM --implicit-check-not=__atomic
; RUN: run-on x86-64 %s | irc-filecheck %s
; ASM-COUNT-5: lock cmpxchg16b
; CHECK: 1 0 5 3

@cell = global i128 0, align 16
@format = constant [15 x i8] c"%d %d %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() "target-features"="+cx16" {
  store atomic i128 u0x1ffffffffffffffff, ptr @cell seq_cst, align 16
  %old = atomicrmw add ptr @cell, i128 1 seq_cst
  %hit = cmpxchg ptr @cell, i128 u0x20000000000000000, i128 u0x50000000000000003 seq_cst seq_cst
  %miss = cmpxchg ptr @cell, i128 3, i128 %old seq_cst seq_cst
  %now = load atomic i128, ptr @cell seq_cst, align 16
  %a = extractvalue { i128, i1 } %hit, 1
  %b = extractvalue { i128, i1 } %miss, 1
  %upper = lshr i128 %now, 64
  %high = trunc i128 %upper to i64
  %low = trunc i128 %now to i64
  call i32 (ptr, ...) @printf(ptr @format, i1 zeroext %a, i1 zeroext %b, i64 %high, i64 %low)
  ret i32 0
}
