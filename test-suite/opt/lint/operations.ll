; Arithmetic and branches that are undefined, or poison, whenever they run.
; RUN: irc-opt -passes=lint -disable-output %s 2>&1 | irc-filecheck %s --implicit-check-not=warning:

define void @arithmetic(i32 %x, <2 x i32> %v) {
  %variable = alloca i32
  store i32 0, ptr %variable
  %zero = load i32, ptr %variable
; CHECK: warning: undefined behaviour: this `srem` divides by zero
  %rest = srem i32 %x, %zero
  store i32 %rest, ptr %variable
; CHECK: warning: {{.*}} this `udiv` divides by zero
  udiv <2 x i32> %v, <i32 1, i32 0>
; CHECK: warning: {{.*}} this `udiv` divides by undef
  udiv i32 %x, undef
; CHECK: warning: {{.*}} this `sdiv` divides the least `i8` by -1
  sdiv i8 -128, -1
; CHECK: warning: this `shl` always gives poison: it shifts an `i32` by 32
  shl i32 %x, 32
; CHECK: warning: this `add` always gives poison: its flags do not hold for 127 and 1
  add nsw i8 127, 1
; CHECK: warning: this `extractelement` always gives poison: a vector of 2 has no lane 2
  extractelement <2 x i32> %v, i32 2
  ret void
}

define void @branches(i32 %x) {
  %late = alloca i32
  %early = load i32, ptr %late
  store i32 1, ptr %late
  %small = icmp slt i32 %early, 10
; CHECK: warning: {{.*}} this `br` depends on undef
  br i1 %small, label %choose, label %done
choose:
  %bad = mul i32 %x, poison
; CHECK: warning: {{.*}} this `switch` depends on poison
  switch i32 %bad, label %jump []
jump:
; CHECK: warning: {{.*}} this `indirectbr` depends on undef
  indirectbr ptr undef, [label %done]
done:
  ret void
}
