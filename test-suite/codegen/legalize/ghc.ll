; GHC's code goes from function to function by `tail` calls, which must be jumps even at -O0.
; REQUIRES: all-targets
; RUN: check() { run-on all - %S/Inputs/show.c "$@" | irc-filecheck %s --match-full-lines; }
; RUN: check < %s
; RUN: check -g -frame-pointer=all -tailcallopt < %s
; RUN: irc-opt -O2 %s | check

; The second argument is in the frame pointer's register, and no register is saved.
; RUN: irc-llc -march=x86-64 -frame-pointer=all %s -o - | irc-filecheck %s --check-prefix=CODE
; CODE-LABEL: step:
; CODE-NOT:   {{push.*%(rb|r1)}}
; CODE:       (%rbp)
; CODE-NOT:   {{push.*%(rb|r1)}}
; CODE-LABEL: main:
; CODE:       pushq %rbp
; CODE:       pushq %r15

declare void @show(i32)

define ghccc void @step(ptr %base, ptr %stack, i32 %count, i32 %sum) noinline {
  %next = load ptr, ptr %stack
  %less = sub i32 %count, 1
  %more = add i32 %sum, 3
  tail call ghccc void %next(ptr %base, ptr %stack, i32 %less, i32 %more)
  ret void
}

define ghccc void @test(ptr %base, ptr %stack, i32 %count, i32 %sum) noinline {
  %stop = icmp eq i32 %count, 0
  br i1 %stop, label %done, label %again
again:
  tail call ghccc void @step(ptr %base, ptr %stack, i32 %count, i32 %sum)
  br label %end
done:
  ; CHECK: 9000000
  call void @show(i32 %sum)
  store i32 %sum, ptr %base
  br label %end
end:
  ret void
}

@stack = global ptr @test
@kept = global i32 5

define i32 @main() {
  %base = alloca i32
  %kept = load volatile i32, ptr @kept
  call ghccc void @step(ptr %base, ptr @stack, i32 3000000, i32 0)
  %sum = load i32, ptr %base
  %both = add i32 %sum, %kept
  ; CHECK-NEXT: 9000005
  call void @show(i32 %both)
  ret i32 0
}
