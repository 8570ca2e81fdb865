; Functions that attributes name are called: on entry, on exit, and in place of a trap.
; REQUIRES: all-targets
; RUN: run-on all %s | irc-filecheck %s
; CHECK: enter 1
; CHECK-NEXT: trap 9
; CHECK-NEXT: exit 1
; CHECK-NEXT: result 5

; glibc's `mcount` has a convention of its own on MIPS. Without a profile it only returns.
; RUN: sed 's/"frame-pointer"="all" {/"instrument-function-entry-inlined"="_mcount" &/' %s | run-on all - | irc-filecheck %s

; RUN: sed 's/="__cyg_profile_func_exit"/="other"/' %s | exits 1 irc-llc -march=mips 2>&1 | irc-filecheck %s --check-prefix=HOOK
; HOOK: cannot compile a call of the unknown profiling hook `other`
; RUN: sed 's/="stopped"/="a b"/' %s | exits 1 irc-llc -march=mips 2>&1 | irc-filecheck %s --check-prefix=NAME
; NAME: cannot compile a reference to `a b`, which is not an identifier

@enter = constant [10 x i8] c"enter %d\0A\00"
@leave = constant [9 x i8] c"exit %d\0A\00"
@trap = constant [9 x i8] c"trap %d\0A\00"
@result = constant [11 x i8] c"result %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @abs(i32)

define void @__cyg_profile_func_enter(ptr %function, ptr %caller) {
  %right = icmp eq ptr %function, @watched
  call i32 (ptr, ...) @printf(ptr @enter, i1 zeroext %right)
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %caller) {
  %right = icmp ugt ptr %caller, @main
  call i32 (ptr, ...) @printf(ptr @leave, i1 zeroext %right)
  ret void
}

define internal void @stopped(i8 zeroext %kind) {
  call i32 (ptr, ...) @printf(ptr @trap, i8 zeroext %kind)
  ret void
}

define i32 @watched(i32 %a) "instrument-function-entry"="__cyg_profile_func_enter" "instrument-function-exit-inlined"="__cyg_profile_func_exit" "frame-pointer"="all" {
  call void @llvm.ubsantrap(i8 9) "trap-func-name"="stopped"
  %r = tail call i32 @abs(i32 %a)
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @watched(i32 -5)
  call i32 (ptr, ...) @printf(ptr @result, i32 %r)
  ret i32 0
}
