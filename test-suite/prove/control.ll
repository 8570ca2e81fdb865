; Branches and phis, and what is beyond the model.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_branch_to_select: proved
define i8 @src_branch_to_select(i1 %c, i8 %x) {
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = phi i8 [ %x, %yes ], [ 0, %0 ]
  ret i8 %r
}
define i8 @tgt_branch_to_select(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 0
  ret i8 %r
}

; CHECK: @tgt_select_to_branch: wrong: the target has undefined
define i8 @src_select_to_branch(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 0
  ret i8 %r
}
define i8 @tgt_select_to_branch(i1 %c, i8 %x) {
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = phi i8 [ %x, %yes ], [ 0, %0 ]
  ret i8 %r
}

; CHECK: @tgt_switch: proved
define i1 @src_switch(i8 %x) {
  switch i8 %x, label %other [ i8 1, label %low i8 2, label %low ]
low:
  ret i1 true
other:
  ret i1 false
}
define i1 @tgt_switch(i8 %x) {
  %a = sub i8 %x, 1
  %r = icmp ult i8 %a, 2
  ret i1 %r
}

; CHECK: @tgt_switch_off_by_one: wrong: the target returns a value
define i1 @src_switch_off_by_one(i8 %x) {
  switch i8 %x, label %other [ i8 1, label %low i8 2, label %low ]
low:
  ret i1 true
other:
  ret i1 false
}
define i1 @tgt_switch_off_by_one(i8 %x) {
  %r = icmp ult i8 %x, 3
  ret i1 %r
}

; CHECK: @tgt_guarded_division: proved
define i8 @src_guarded_division(i8 %x) {
  %c = icmp eq i8 %x, 0
  br i1 %c, label %no, label %yes
yes:
  %r = udiv i8 0, %x
  ret i8 %r
no:
  ret i8 0
}
define i8 @tgt_guarded_division(i8 %x) {
  %f = freeze i8 %x
  %c = icmp ne i8 %f, 0
  br i1 %c, label %yes, label %no
yes:
  %r = urem i8 0, %f
  ret i8 %r
no:
  ret i8 0
}

; CHECK: @tgt_dead_loop: proved
define void @src_dead_loop() {
  ret void
dead:
  br label %dead
}
define void @tgt_dead_loop() {
  ret void
}

; CHECK: @tgt_loop: unknown: the function has a loop
define void @src_loop() {
  br label %again
again:
  br label %again
}
define void @tgt_loop() {
  ret void
}

; CHECK: @tgt_load: unknown: `load` uses memory
define i8 @src_load(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_load(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK: @tgt_call: unknown: the call to `@effect`
define void @src_call() {
  call void @effect()
  ret void
}
define void @tgt_call() {
  ret void
}

declare void @effect()
