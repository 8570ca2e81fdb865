; Labels keep distinct addresses where a second `indirectbr` compares them: when the first is dead, and when the first
; would reach one block through both.
; REQUIRES: all-targets
; RUN: run-on all %s --exit=22

@dead_choice = global ptr blockaddress(@dead, %two)
@dead_others = global [2 x ptr] [ptr blockaddress(@dead, %one), ptr blockaddress(@dead, %three)]

define i32 @dead() {
  %to = load volatile ptr, ptr @dead_choice
  br i1 true, label %short, label %long
long:
  indirectbr ptr %to, [label %one, label %two, label %three]
short:
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
three:
  ret i32 3
}

@merged_choice = global ptr blockaddress(@merged, %right)
@merged_others = global [2 x ptr] [ptr blockaddress(@merged, %left), ptr blockaddress(@merged, %far)]

define i32 @merged(i1 %long, i32 %n) {
  %to = load volatile ptr, ptr @merged_choice
  br i1 %long, label %first, label %second
first:
  indirectbr ptr %to, [label %left, label %right, label %far]
second:
  indirectbr ptr %to, [label %left, label %right]
left:
  %a = phi i32 [ %n, %first ], [ 10, %second ]
  br label %done
right:
  %b = phi i32 [ %n, %first ], [ 20, %second ]
  br label %done
far:
  ret i32 0
done:
  %r = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @dead()
  %b = call i32 @merged(i1 false, i32 0)
  %r = add i32 %a, %b
  ret i32 %r
}
