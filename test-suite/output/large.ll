; In the medium and large code models, large globals have sections of their own.
; REQUIRES: x86-64
; RUN: model() { cat %s; echo "!0 = !{i32 1, !\"Code Model\", i32 $1}"; }
; RUN: model 1 | irc-llc -march=x86-64 | irc-filecheck %s --check-prefixes=CHECK,SMALL,NEAR
; RUN: model 3 | irc-llc -march=x86-64 | irc-filecheck %s --check-prefixes=CHECK,SPLIT,NEAR
; RUN: model 4 | irc-llc -march=x86-64 | irc-filecheck %s --check-prefixes=CHECK,SPLIT,FAR
; RUN: model 4 | irc-llc -march=x86 | not grep -E '"a[wx]*l"'
; RUN: model 3 | run-on x86-64 - --exit=6
; RUN: model 4 | run-on x86-64 - --exit=6

; NEAR: {{[[:space:]]\.text$}}
; FAR: .section .ltext,"axl",@progbits
; CHECK: main:
define i32 @main() {
  %a = load i32, ptr @constant
  %b = load i32, ptr @data
  %c = load i32, ptr @stated
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

; SMALL: .section .bss,
; SPLIT: .section .lbss,"awl",@nobits
; SMALL: .section .rodata,
; SPLIT: .section .lrodata,"al",@progbits
; SMALL: {{[[:space:]]\.data$}}
; SPLIT: .section .ldata,"awl",@progbits
; CHECK: data:
@zeros = global [9 x i8] zeroinitializer
@constant = constant [3 x i32] [i32 1, i32 0, i32 0]
@data = global [3 x i32] [i32 2, i32 0, i32 0]

; SPLIT: {{[[:space:]]\.data$}}
; CHECK-NOT: .section
; CHECK: kept_small:
@at_threshold = global i64 1
@kept_small = global [3 x i32] [i32 1, i32 0, i32 0], code_model "small"

; CHECK: .section .ldata,"awl",@progbits
; CHECK: .section own,"aw",@progbits
; CHECK: .section .lbss.own,"awl",@nobits
; CHECK: .section .tbss,"awT",@nobits
; CHECK: .section .data.rel.ro,"aw",@progbits
@stated = global i32 3, code_model "large"
@placed = global [9 x i8] zeroinitializer, section "own"
@placed_far = global i8 0, section ".lbss.own"
@threaded = thread_local global [9 x i8] zeroinitializer
@relocated = constant [2 x ptr] [ptr @data, ptr @zeros]

!llvm.module.flags = !{!0, !1}
!1 = !{i32 1, !"Large Data Threshold", i64 8}
