; Debug information at the head of a block hides nothing from a pass: no phi, no landing pad, and no empty block.
; REQUIRES: x86-64
; RUN: irc-opt -passes=verify %s | irc-filecheck %s --check-prefix=READ
; RUN: irc-opt -passes=simplifycfg,instcombine -verify-each %s -o %t.ll
; RUN: irc-filecheck %s < %t.ll
; RUN: run-on x86-64 %t.ll --c++ --exit=34

; The reader moves the records that come before a phi.
; READ: join:
; READ-NEXT: %tens = phi
; READ-NEXT: %ones = phi
; READ-NEXT: #dbg_value(i32 0, !4,
; READ-NEXT: #dbg_value(i32 %tens, !4,
; READ-NEXT: #dbg_value(i32 %ones, !5,
; CHECK-LABEL: @main(
; CHECK: %sum = select i1 %alone, i32 34, i32 12
define i32 @main(i32 %count) !dbg !3 {
entry:
  %alone = icmp eq i32 %count, 1
  br i1 %alone, label %change, label %join
change:
  br label %join
join:
    #dbg_value(i32 0, !4, !DIExpression(), !6)
  %tens = phi i32 [ 10, %entry ], [ 30, %change ]
    #dbg_value(i32 %tens, !4, !DIExpression(), !6)
  %ones = phi i32 [ 2, %entry ], [ 4, %change ]
    #dbg_value(i32 %ones, !5, !DIExpression(), !6)
  %sum = add i32 %tens, %ones
  ret i32 %sum
}

declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @pad(
; CHECK: %caught = landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: %wide = zext i8
define i32 @pad(ptr %callee, i8 %a, i8 %b) personality ptr @__gxx_personality_v0 {
first:
  %x = zext i8 %a to i32
  invoke void %callee() to label %second unwind label %pad
second:
  %y = zext i8 %b to i32
  invoke void %callee() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %wide = phi i32 [ %x, %first ], [ %y, %second ]
    #dbg_value(i32 %wide, !4, !DIExpression(), !6)
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 %wide
}

; A loop's place in the source keeps no block, but a hint does.
; CHECK-LABEL: @latches(
; CHECK-NOT: placed:
; CHECK: hinted:
define void @latches(ptr %callee) {
entry:
  br label %head
head:
  %next = call i32 %callee()
  switch i32 %next, label %done [ i32 0, label %placed
                                  i32 1, label %hinted ]
placed:
  br label %head, !llvm.loop !7
hinted:
  br label %head, !llvm.loop !8
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "tens", scope: !3)
!5 = !DILocalVariable(name: "ones", scope: !3)
!6 = !DILocation(line: 1, scope: !3)
!7 = distinct !{!7, !6, !6}
!8 = distinct !{!8, !6, !{!"llvm.loop.unroll.disable"}}
