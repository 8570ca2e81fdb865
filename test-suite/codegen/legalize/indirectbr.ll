; Several indirect branches in one function, with the same targets or with different ones.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)

@program = constant [5 x ptr] [ptr blockaddress(@threaded, %add), ptr blockaddress(@threaded, %double),
  ptr blockaddress(@threaded, %double), ptr blockaddress(@threaded, %add), ptr blockaddress(@threaded, %stop)]

define i32 @threaded(i32 %x) {
entry:
  %first = load ptr, ptr @program
  indirectbr ptr %first, [label %add, label %double, label %stop]
add:
  %a.pc = phi ptr [ @program, %entry ], [ %a.next, %add ], [ %d.next, %double ]
  %a = phi i32 [ %x, %entry ], [ %sum, %add ], [ %twice, %double ]
  %sum = add i32 %a, 1
  %a.next = getelementptr ptr, ptr %a.pc, i32 1
  %a.to = load ptr, ptr %a.next
  indirectbr ptr %a.to, [label %add, label %double, label %stop]
double:
  %d.pc = phi ptr [ @program, %entry ], [ %a.next, %add ], [ %d.next, %double ]
  %d = phi i32 [ 0, %entry ], [ %sum, %add ], [ %twice, %double ]
  %twice = shl i32 %d, 1
  %d.next = getelementptr ptr, ptr %d.pc, i32 1
  %d.to = load ptr, ptr %d.next
  indirectbr ptr %d.to, [label %stop, label %double, label %add]
stop:
  %r = phi i32 [ -1, %entry ], [ %sum, %add ], [ %twice, %double ]
  ret i32 %r
}

; %y reaches its uses only because the first branch cannot go to their blocks.
define i32 @nested(i1 %outer, i1 %inner, i32 %x) {
  %first = select i1 %outer, ptr blockaddress(@nested, %more), ptr blockaddress(@nested, %none)
  indirectbr ptr %first, [label %more, label %none]
more:
  %y = mul i32 %x, 3
  %second = select i1 %inner, ptr blockaddress(@nested, %plain), ptr blockaddress(@nested, %negated)
  indirectbr ptr %second, [label %plain, label %negated]
plain:
  ret i32 %y
negated:
  %z = sub i32 0, %y
  ret i32 %z
none:
  ret i32 0
}

define i32 @main() {
; CHECK: 25
  %r1 = call i32 @threaded(i32 5)
  call void @show(i32 %r1)
; CHECK-NEXT: 21
  %r2 = call i32 @nested(i1 true, i1 true, i32 7)
  call void @show(i32 %r2)
; CHECK-NEXT: -21
  %r3 = call i32 @nested(i1 true, i1 false, i32 7)
  call void @show(i32 %r3)
; CHECK-NEXT: 0
  %r4 = call i32 @nested(i1 false, i1 true, i32 7)
  call void @show(i32 %r4)
  ret i32 0
}
