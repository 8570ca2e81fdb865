; Under -mregparm, the C library takes its arguments in registers too.
; REQUIRES: i686
; RUN: echo '__attribute__((regparm(3))) long long __udivdi3(long long a, long long b) { return (a >> 32) + (b >> 32) * 10; }' > %t.c
; RUN: run-on i686 %s %t.c --exit=32 -- -nostdlib -e start

@a = global i64 u0x200000000
@b = global i64 u0x300000000

define void @start() nounwind {
  %a = load volatile i64, ptr @a
  %b = load volatile i64, ptr @b
  %q = udiv i64 %a, %b
  %r = trunc i64 %q to i32
  call void asm sideeffect "int $$0x80", "{eax},{ebx}"(i32 1, i32 %r)
  unreachable
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"NumRegisterParameters", i32 3}
