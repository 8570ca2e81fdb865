; RUN: irc-opt -dce %s | irc-filecheck %s --check-prefix=DCE
; RUN: irc-opt -passes='function(instsimplify)' %s | irc-filecheck %s --check-prefix=SIMPLIFY
; RUN: irc-opt -passes='instcombine<no-verify-fixpoint>' %s | irc-filecheck %s
; RUN: irc-opt -passes='default<O2>' %s | irc-filecheck %s
; RUN: irc-opt -stats -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=STATS
; RUN: irc-opt --explain -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=EXPLAIN
; RUN: exits 2 irc-opt -passes=magic %s 2>&1 | irc-filecheck %s --check-prefix=UNKNOWN

; STATS: 1 fold-casts - cast_pair
; UNKNOWN: unknown pass `magic`; the passes are {{.*}}mem2reg, sroa

declare i32 @pure() memory(none) nounwind willreturn
declare i32 @may_loop() memory(none) nounwind

; DCE-LABEL: @dead(
; DCE-NEXT: entry:
; DCE-NEXT: call i32 @may_loop()
; DCE-NEXT: load volatile
; DCE: loop:
; DCE-NEXT: br i1 %k
define void @dead(ptr %p, i1 %k) {
entry:
  %a = call i32 @pure()
  %b = call i32 @may_loop()
  %c = load i32, ptr %p
  %d = load volatile i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ %a, %entry ], [ %next, %loop ]
  %next = add i32 %i, %c
  br i1 %k, label %loop, label %exit
exit:
  ret void
}

; SIMPLIFY-LABEL: @pair(
; SIMPLIFY-NEXT: %a = zext i8 %x to i16
; SIMPLIFY-NEXT: %b = sext i16 %a to i32
; SIMPLIFY-NEXT: ret i32 %b
; CHECK-LABEL: @pair(
; CHECK-NEXT: %b = zext i8 %x to i32
; EXPLAIN: folded by `cast_pair`
; EXPLAIN: %a = zext i8 %x to i16
; EXPLAIN: %b = sext i16 %a to i32
; EXPLAIN-NEXT: cast (cast x) = cast x
define i32 @pair(i8 %x) {
  %a = zext i8 %x to i16
  %b = sext i16 %a to i32
  %c = or i32 %b, 0
  ret i32 %c
}

; CHECK-LABEL: @left_alone(
; CHECK-NEXT: %a = zext i8 1 to i16
define i16 @left_alone() noinline optnone {
  %a = zext i8 1 to i16
  ret i16 %a
}

; With no data layout, the width of a pointer and the byte order are unknown.
; CHECK-LABEL: @unknown_target(
; CHECK-NEXT: ptrtoint
; CHECK-NEXT: inttoptr
; CHECK-NEXT: bitcast <2 x i8>
define i16 @unknown_target(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %b = inttoptr i64 %a to ptr
  %c = bitcast <2 x i8> <i8 1, i8 2> to i16
  store volatile i8 0, ptr %b
  ret i16 %c
}
