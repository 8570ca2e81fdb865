; A file in the root folder has one slash before its name.
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; CHECK: .file 1 "/main.c"

define void @f() !dbg !3 {
  ret void, !dbg !DILocation(line: 1, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
