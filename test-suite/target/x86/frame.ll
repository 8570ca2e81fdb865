; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: run-on i686,x86-64 %s %S/Inputs/frame.c | irc-filecheck %s --check-prefix=OUT
; OUT: {{[1-9][0-9]*}} checks, 0 wrong

; Gives its argument plus one, if the stack is aligned and can be unwound to `main`.
declare dso_local i32 @inspect(i32)

; CHECK-LABEL: red_zone:
; CHECK-NOT: sub{{.*}}%rsp
; CHECK: movl %edi, -{{[0-9]+}}(%rsp)
; I686-LABEL: red_zone:
; I686: pushl %eax
; I686: movl %eax, (%esp)
define i32 @red_zone(i32 %a, i32 %b) {
  %slot = alloca i32
  store volatile i32 %a, ptr %slot
  %r = load volatile i32, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: framed_leaf:
; CHECK: movq %rsp, %rbp
; CHECK-NOT: , %rsp
; CHECK: popq %rbp
define i32 @framed_leaf(i32 %a, i32 %b) "frame-pointer"="all" {
  %slot = alloca i32
  store volatile i32 %b, ptr %slot
  %r = load volatile i32, ptr %slot
  ret i32 %r
}

; A stack argument is read where it lies, and is not copied to survive the call.
; I686-LABEL: early_exit:
; I686: call inspect
; I686-NEXT: {{xorl|movl}} 36(%esp),
; CHECK-LABEL: early_exit:
; CHECK-NOT: %rsp
; CHECK: testl %edi, %edi
; CHECK: .cfi_def_cfa_offset
; CHECK: call inspect
define i32 @early_exit(i32 %a, i32 %b) {
  %is_zero = icmp eq i32 %a, 0
  br i1 %is_zero, label %quick, label %slow
quick:
  ret i32 %b
slow:
  %called = call i32 @inspect(i32 %a)
  %r = xor i32 %called, %b
  ret i32 %r
}

; CHECK-LABEL: large_frame:
; CHECK: subq $4096, %rsp
; CHECK: ja
define i32 @large_frame(i32 %a, i32 %b) "probe-stack"="inline-asm" {
  %array = alloca [50000 x i32]
  %last = getelementptr i32, ptr %array, i32 49999
  store volatile i32 %a, ptr %last
  %called = call i32 @inspect(i32 %b)
  %kept = load volatile i32, ptr %last
  %r = sub i32 %kept, %called
  ret i32 %r
}

; CHECK-LABEL: growing_frame:
; CHECK: movq %rsp, %rbp
; CHECK: popq %rbp
define i32 @growing_frame(i32 %a, i32 %b) "probe-stack"="inline-asm" {
  %low = and i32 %a, 65535
  %count = add i32 %low, 1
  %array = alloca i32, i32 %count
  store volatile i32 %a, ptr %array
  %called = call i32 @inspect(i32 %b)
  %kept = load volatile i32, ptr %array
  %r = sub i32 %kept, %called
  ret i32 %r
}

; CHECK-LABEL: sibling:
; CHECK-NOT: call
; CHECK: jmp inspect
define i32 @sibling(i32 %a, i32 %b) {
  %r = tail call i32 @inspect(i32 %b)
  ret i32 %r
}

; CHECK-LABEL: guarded:
; CHECK: %fs:40
; I686-LABEL: guarded:
; I686: %gs:20
define i32 @guarded(i32 %a, i32 %b) sspreq {
  %array = alloca [16 x i8]
  store volatile i32 %a, ptr %array
  %r = load volatile i32, ptr %array
  ret i32 %r
}
