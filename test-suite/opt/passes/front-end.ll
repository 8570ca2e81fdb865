; What a hand-written front end emits, with no triple: whole structs, a closure, and slots that are made in a loop.
; REQUIRES: all-targets
; RUN: irc-opt -O2 -verify-each %s -o %t.ll
; RUN: irc-filecheck %s < %t.ll
; RUN: run-on all %t.ll
; RUN: irc-opt -O1 -mtriple=mips-linux-gnu %s | irc-filecheck %s --check-prefix=TRIPLE
; RUN: irc-opt -O2 -data-layout=e-p:32:32 %s | irc-filecheck %s --check-prefix=LAYOUT
; RUN: exits 1 irc-opt -data-layout=p:x %s 2>&1 | irc-filecheck %s --check-prefix=BAD

; TRIPLE: target triple = "mips-linux-gnu"
; LAYOUT: target datalayout = "e-p:32:32"
; BAD: error: {{.*}}p:x

%closure = type { ptr, ptr }
%pair = type { ptr, i32 }

define internal i32 @add_captured(ptr %environment, i32 %x) {
  %whole = load %pair, ptr %environment
  %captured = extractvalue %pair %whole, 1
  %sum = add i32 %x, %captured
  ret i32 %sum
}

define internal i32 @apply(%closure %f, i32 %x) {
  %slot = alloca %closure
  store %closure %f, ptr %slot
  %again = load %closure, ptr %slot
  %code = extractvalue %closure %again, 0
  %environment = extractvalue %closure %again, 1
  %result = call i32 %code(ptr %environment, i32 %x)
  ret i32 %result
}

; CHECK-NOT: define internal
; CHECK-LABEL: define i32 @sum(
; CHECK-NOT: {{alloca|call|load}}
; CHECK: ret i32
define i32 @sum(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %new, %loop ]
  %environment = alloca %pair
  %filled = insertvalue %pair zeroinitializer, i32 %i, 1
  store %pair %filled, ptr %environment
  %f = insertvalue %closure { ptr @add_captured, ptr undef }, ptr %environment, 1
  %new = call i32 @apply(%closure %f, i32 %total)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %new
}

; Each turn's slot is still in use on the next, and where a field lies depends on the target.
; CHECK-LABEL: define i32 @chain(
; CHECK: loop:
; CHECK: alloca %pair
; CHECK: getelementptr %pair
define i32 @chain(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = phi ptr [ null, %entry ], [ %node, %loop ]
  %node = alloca %pair
  store ptr %last, ptr %node
  %field = getelementptr %pair, ptr %node, i32 0, i32 1
  store i32 %i, ptr %field
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %earlier = getelementptr %pair, ptr %last, i32 0, i32 1
  %x = load i32, ptr %earlier
  ret i32 %x
}

define i32 @main() {
  %a = call i32 @sum(i32 5000000)
  %b = call i32 @chain(i32 5)
  %sum = add i32 %a, %b
  %is_wrong = icmp ne i32 %sum, 1642668643
  %wrong = zext i1 %is_wrong to i32
  ret i32 %wrong
}
