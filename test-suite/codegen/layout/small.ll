; `optsize` pads no loop, and `minsize` also divides where a multiplication would be longer.
; REQUIRES: all-targets
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: run-on all %s %S/../legalize/Inputs/show.c | xargs | irc-filecheck %s --check-prefix=OUT
; OUT: {{^}}4 4 -142 -6 613566613 -125{{$}}

declare void @show(i32)

; CHECK-LABEL: {{^}}fast:
; CHECK: .p2align
; CHECK: imul
; CHECK: ret
define i32 @fast(i32 %number) {
entry:
  br label %loop
loop:
  %rest = phi i32 [%number, %entry], [%tenth, %loop]
  %digits = phi i32 [0, %entry], [%more, %loop]
  %tenth = udiv i32 %rest, 10
  %more = add i32 %digits, 1
  %is_done = icmp eq i32 %tenth, 0
  br i1 %is_done, label %done, label %loop
done:
  ret i32 %more
}

; CHECK-LABEL: {{^}}small:
; CHECK-NOT: .p2align
; CHECK: imul
; CHECK: ret
define i32 @small(i32 %number) optsize {
entry:
  br label %loop
loop:
  %rest = phi i32 [%number, %entry], [%tenth, %loop]
  %digits = phi i32 [0, %entry], [%more, %loop]
  %tenth = udiv i32 %rest, 10
  %more = add i32 %digits, 1
  %is_done = icmp eq i32 %tenth, 0
  br i1 %is_done, label %done, label %loop
done:
  ret i32 %more
}

; CHECK-LABEL: {{^}}smallest:
; CHECK-NOT: imul
; CHECK: idivl
; CHECK-NOT: imul
; CHECK: {{[^i]}}divl
; CHECK-NOT: div
; CHECK: sarl $3
define void @smallest(i32 %number) minsize {
  %quotient = sdiv i32 %number, 7
  call void @show(i32 %quotient)
  %remainder = srem i32 %number, 7
  call void @show(i32 %remainder)
  %unsigned = udiv i32 %number, 7
  call void @show(i32 %unsigned)
  %shifted = sdiv i32 %number, 8
  call void @show(i32 %shifted)
  ret void
}

define i32 @main() {
  %fast = call i32 @fast(i32 2026)
  call void @show(i32 %fast)
  %small = call i32 @small(i32 2026)
  call void @show(i32 %small)
  call void @smallest(i32 -1000)
  ret i32 0
}
