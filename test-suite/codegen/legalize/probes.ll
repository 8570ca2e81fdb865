; A probed frame never steps over a guard page.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/guard-page.c
; RUN: sed 's/ "probe-stack"="inline-asm" {/ {/' %s | run-on all - %S/Inputs/guard-page.c --exit=1

define void @large() "probe-stack"="inline-asm" {
  %room = alloca [100000 x i8]
  store volatile i8 0, ptr %room
  ret void
}
