; Under cf-protection every target of an indirect transfer is marked, unless the transfer is exempt.
; REQUIRES: i686, x86-64, readelf
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 -filetype=obj %s -o %t.32.o
; RUN: irc-llc -march=x86-64 -filetype=obj %s -o %t.64.o
; RUN: readelf --notes %t.32.o %t.64.o | irc-filecheck %s --check-prefix=NOTE
; RUN: run-on i686,x86-64 %s --exit=12
; NOTE-COUNT-2: x86 feature: IBT, SHSTK

declare i32 @_setjmp(ptr) returns_twice
@buffer = global [64 x i64] zeroinitializer
@target = global ptr @exempt
@label = global ptr blockaddress(@main, %taken)

; CHECK-LABEL: exempt:
; CHECK-NOT: endbr
; CHECK: notrack jmp
define i32 @exempt(i32 %n) nocf_check {
  switch i32 %n, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d ]
a:
  ret i32 5
b:
  ret i32 7
c:
  ret i32 12
d:
  ret i32 1
other:
  ret i32 0
}

; CHECK-LABEL: main:
; CHECK: endbr64
; CHECK: call _setjmp
; CHECK-NEXT: endbr64
; CHECK: .taken:
; CHECK: endbr64
; CHECK: notrack call
define i32 @main() {
  call i32 @_setjmp(ptr @buffer)
  %to = load volatile ptr, ptr @label
  indirectbr ptr %to, [label %taken]
taken:
  %f = load volatile ptr, ptr @target
  %r = tail call i32 %f(i32 2) nocf_check
  ret i32 %r
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 8, !"cf-protection-return", i32 1}
