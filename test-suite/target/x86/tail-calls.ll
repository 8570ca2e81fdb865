; Guaranteed tail calls grow and shrink the stack arguments in constant stack: three million frames would not fit.
; REQUIRES: i686, x86-64
; RUN: check() { run-on i686,x86-64 - %S/../../codegen/legalize/Inputs/show.c "$@" | irc-filecheck %s --match-full-lines; }
; RUN: check < %s
; RUN: check -g -relocation-model=static -frame-pointer=all < %s
; RUN: irc-opt -O2 %s | check
; RUN: sed 's/tailcc/swifttailcc/' %s | check
; RUN: sed '/musttail/s/must//; s/tailcc/fastcc/' %s | check -tailcallopt
; RUN: sed 's/ noinline / noinline "probe-stack"="inline-asm" "stack-probe-size"="64" sspreq /' %s | check

; The function first moves its return address down, by as much as its largest call needs.
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=CODE
; CODE-LABEL: narrow:
; CODE:       pushq 8(%rsp)
; CODE:       .cfi_offset 16, -24
; CODE-DAG:   jmp wide
; CODE-DAG:   ret $24

declare void @show(i32)

@rounds = global i32 3000000

define internal tailcc i32 @narrow(i32 %n, i32 %sum) noinline {
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %again
again:
  %r = musttail call tailcc i32 @wide(i32 %n, i32 0, i32 0, i32 0, i32 0, i32 0, i32 %sum, i32 1, i32 2)
  ret i32 %r
done:
  ret i32 %sum
}

; The result reaches the `ret` through casts and phis, and one call is indirect.
@next = global ptr @narrow
define internal tailcc i32 @wide(i32 %n, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %sum, i32 %down, i32 %up) noinline {
  %m = sub i32 %n, %down
  %s = add i32 %sum, %up
  %is_odd = trunc i32 %n to i1
  br i1 %is_odd, label %odd, label %even
odd:
  %callee = load ptr, ptr @next
  %direct = tail call tailcc i32 %callee(i32 %m, i32 %s)
  br label %end
even:
  %block = alloca [40 x i32]
  %last = getelementptr [40 x i32], ptr %block, i32 0, i32 39
  store i32 %m, ptr %block
  store i32 %s, ptr %last
  %address = tail call tailcc ptr @in_memory(double 0.5, ptr byval([40 x i32]) %block)
  %cast = ptrtoint ptr %address to i32
  br label %middle
middle:
  %passed = phi i32 [ %cast, %even ]
  br label %end
end:
  %r = phi i32 [ %direct, %odd ], [ %passed, %middle ]
  ret i32 %r
}

; Its own memory is overwritten by the copy that it passes on.
define internal tailcc ptr @in_memory(double %unused, ptr byval([40 x i32]) %block) noinline {
  %r = musttail call tailcc ptr @shifted(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, ptr byval([40 x i32]) %block)
  ret ptr %r
}

define internal tailcc ptr @shifted(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, ptr byval([40 x i32]) %block) noinline {
  %last = getelementptr [40 x i32], ptr %block, i32 0, i32 39
  %n = load i32, ptr %block
  %sum = load i32, ptr %last
  %r = tail call tailcc ptr @as_pointer(i32 %n, i32 %sum)
  ret ptr %r
}

define internal tailcc ptr @as_pointer(i32 %n, i32 %sum) noinline {
  %callee = load ptr, ptr @next
  %r = tail call tailcc ptr %callee(i32 %n, i32 %sum)
  ret ptr %r
}

; A result in memory, and one that is taken apart and put together again.
define tailcc [6 x i32] @rows(i32 %n) noinline {
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %again
again:
  %r = tail call tailcc [6 x i32] @more_rows(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i32 %n)
  ret [6 x i32] %r
done:
  ret [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 66]
}

define tailcc [6 x i32] @more_rows(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i32 %n) noinline {
  %m = sub i32 %n, 1
  %r = tail call tailcc [6 x i32] @rows(i32 %m)
  %last = extractvalue [6 x i32] %r, 5
  %again = insertvalue [6 x i32] %r, i32 %last, 5
  ret [6 x i32] %again
}

; This one changes its callee's result, so its call is no jump.
define tailcc [6 x i32] @swapped() noinline {
  %r = tail call tailcc [6 x i32] @rows(i32 1)
  %first = extractvalue [6 x i32] %r, 0
  %changed = insertvalue [6 x i32] %r, i32 %first, 5
  ret [6 x i32] %changed
}

define i32 @main() {
  %n = load volatile i32, ptr @rounds
  %sum = call tailcc i32 @narrow(i32 %n, i32 0)
  ; CHECK: 6000000
  call void @show(i32 %sum)
  %rows = call tailcc [6 x i32] @rows(i32 %n)
  %last = extractvalue [6 x i32] %rows, 5
  ; CHECK-NEXT: 66
  call void @show(i32 %last)
  %other = call tailcc [6 x i32] @swapped()
  %first = extractvalue [6 x i32] %other, 5
  ; CHECK-NEXT: 1
  call void @show(i32 %first)
  ret i32 0
}
