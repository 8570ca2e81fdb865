; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=BASE
; RUN: irc-llc -march=x86-64 -mcpu=haswell %s -o - | irc-filecheck %s --check-prefix=COUNTS
; RUN: irc-llc -march=x86 -mattr=+popcnt,+lzcnt %s -o - | irc-filecheck %s --check-prefix=COUNTS
; RUN: irc-llc -march=x86-64 -mcpu=haswell -mattr=-popcnt,-lzcnt %s -o - | irc-filecheck %s --check-prefix=BASE
; RUN: not irc-llc -march=x86 -mcpu=mips32r2 %s -o - 2>&1 | irc-filecheck %s --check-prefix=CPU
; RUN: not irc-llc -march=x86 -mattr=+sse9 %s -o - 2>&1 | irc-filecheck %s --check-prefix=FEATURE
; RUN: exits 2 irc-llc -march=x86 -mattr=+retpoline %s -o - 2>&1 | irc-filecheck %s --check-prefix=UNBUILT

; BASE-NOT: popcnt
; BASE: bsrl
; COUNTS: popcntl
; COUNTS: lzcntl
; CPU: unknown x86 processor `mips32r2`
; CPU: pentium4
; FEATURE: unknown x86 feature `sse9`
; FEATURE: sse2
; UNBUILT: cannot compile for the feature `+retpoline`
define i32 @counts(i32 %a) {
  %ones = call i32 @llvm.ctpop.i32(i32 %a)
  %r = call i32 @llvm.ctlz.i32(i32 %ones, i1 false)
  ret i32 %r
}
