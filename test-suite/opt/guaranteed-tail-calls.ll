; Inlining, and knowing a callee's result, leave a guaranteed tail call a jump.
; REQUIRES: x86-64
; RUN: irc-opt -O2 %s | tee %t.ll | irc-filecheck %s
; RUN: run-on x86-64 %t.ll
; RUN: sed 's/tailcc/fastcc/' %s | irc-opt -O2 | run-on x86-64 - -tailcallopt

@next = global ptr @count

; CHECK-LABEL: @count(
; CHECK:       store volatile
; CHECK:       tail call tailcc i32 %
define tailcc i32 @count(i32 %n) {
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %again
again:
  %r = tail call tailcc i32 @step(i32 %n)
  ret i32 %r
done:
  ret i32 0
}

define internal tailcc i32 @step(i32 %n) {
  %slot = alloca ptr
  store volatile ptr %slot, ptr %slot
  %m = sub i32 %n, 1
  %callee = load volatile ptr, ptr @next
  %r = tail call tailcc i32 %callee(i32 %m)
  ret i32 %r
}

; This call is not `tail`, so the inlined one could be given an address in the frame.
; CHECK-LABEL: @with_slot(
; CHECK:       = call tailcc i32 %
define tailcc i32 @with_slot(i32 %n) {
  %r = call tailcc i32 @step(i32 %n)
  ret i32 %r
}

define tailcc i32 @seven() noinline {
  load volatile ptr, ptr @next
  ret i32 7
}

; CHECK-LABEL: @known(
; CHECK-NEXT:  %r = tail call tailcc i32 @seven()
; CHECK-NEXT:  ret i32 %r
define tailcc i32 @known() {
  %r = tail call tailcc i32 @seven()
  ret i32 %r
}

define i32 @main() {
  %callee = load volatile ptr, ptr @next
  %r = call tailcc i32 %callee(i32 5000000)
  ret i32 %r
}
