; A library with no text relocations, in which only what is not dso_local can be preempted.
; REQUIRES: all-targets
; RUN: for triple in mips mipsel i686 x86_64; do \
; RUN:   irc-llc -mtriple=$triple-linux-gnu %s -o %t.s; \
; RUN:   $triple-linux-gnu-gcc -shared -Wl,-z,text,--fatal-warnings %t.s -o %t.so; \
; RUN:   run-on ${triple/_/-} %S/Inputs/library-user.c --dynamic -O2 -- -w -Wl,%t.so | irc-filecheck %s; \
; RUN: done
; CHECK: 4321

@per_thread = thread_local global i32 0
@table = constant [1 x ptr] [ptr @fixed]

define i32 @preempted() {
  ret i32 0
}

define dso_local i32 @fixed() {
  ret i32 2000
}

define protected i32 @guarded() {
  ret i32 1
}

define i32 @sum() {
  %slot = alloca ptr
  store volatile ptr @fixed, ptr %slot
  %pointer = load volatile ptr, ptr %slot
  %listed = load volatile ptr, ptr @table
  %a = call i32 @guarded()
  %b = call i32 @preempted()
  %c = load i32, ptr @per_thread
  %d = call i32 %pointer()
  %e = call i32 %listed()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %all = add i32 %abcd, %e
  ret i32 %all
}
