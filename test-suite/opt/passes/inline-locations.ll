; An inlined instruction, record and loop say where they were inlined, through each level.
; REQUIRES: opt-22
; RUN: irc-opt -passes=inline -verify-each %s -o %t.ll
; RUN: opt-22 -passes=verify -S %t.ll 2>&1 | irc-filecheck %s --implicit-check-not=invalid

; CHECK-LABEL: define void @outer(
; CHECK: #dbg_value(ptr %p, !{{[0-9]+}}, !DIExpression(), ![[INNER:[0-9]+]])
; CHECK: load volatile {{.*}} !dbg ![[INNER]]
; CHECK-DAG: ![[INNER]] = !DILocation(line: 2, scope: !{{[0-9]+}}, inlinedAt: ![[MIDDLE:[0-9]+]])
; CHECK-DAG: ![[MIDDLE]] = distinct !DILocation(line: 12, scope: !{{[0-9]+}}, inlinedAt: ![[OUTER:[0-9]+]])
; CHECK-DAG: ![[OUTER]] = distinct !DILocation(line: 22, scope: !{{[0-9]+}})

define void @inner(ptr %p) !dbg !4 {
entry:
  br label %loop
loop:
    #dbg_value(ptr %p, !7, !DIExpression(), !8)
  %more = load volatile i1, ptr %p, !dbg !8
  br i1 %more, label %loop, label %done, !dbg !8, !llvm.loop !9
done:
  ret void
}

define void @middle(ptr %p) !dbg !5 {
  call void @inner(ptr %p), !dbg !DILocation(line: 12, scope: !5)
  ret void
}

define void @undescribed(ptr %p) {
  call void @middle(ptr %p)
  ret void
}

define void @outer(ptr %p) !dbg !6 {
  call void @middle(ptr %p), !dbg !DILocation(line: 22, scope: !6)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "inner", type: !3, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "middle", type: !3, unit: !0, spFlags: DISPFlagDefinition)
!6 = distinct !DISubprogram(name: "outer", type: !3, unit: !0, spFlags: DISPFlagDefinition)
!7 = !DILocalVariable(name: "p", scope: !4)
!8 = !DILocation(line: 2, scope: !4)
!9 = distinct !{!9, !8}
