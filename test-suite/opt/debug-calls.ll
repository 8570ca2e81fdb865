; A promoted variable is described after all the phis of a join. A call of `llvm.dbg.declare`, here with the quotes that
; llvmlite writes, becomes calls of `llvm.dbg.value`, since LLVM reads no module that mixes calls and records.
; REQUIRES: x86-64, opt-22
; RUN: irc-opt -passes=mem2reg -verify-each %s -o %t.ll
; RUN: irc-filecheck %s < %t.ll
; RUN: opt-22 -disable-output %t.ll 2>&1 | diff /dev/null -
; RUN: irc-opt -O2 -verify-each %s | run-on x86-64 - --exit=34
; RUN: run-on x86-64 %s --exit=34

declare void @"llvm.dbg.declare"(metadata, metadata, metadata)

; CHECK-LABEL: @main(
; CHECK-NOT: alloca
; CHECK: call void @llvm.dbg.value(metadata i32 10, metadata !4,
; CHECK: join:
; CHECK-NEXT: %tens = phi
; CHECK-NEXT: %ones = phi
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32 %tens, metadata !4,
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32 %ones, metadata !5,
define i32 @main(i32 %count) !dbg !3 {
  %tens = alloca i32
  %ones = alloca i32
  call void @"llvm.dbg.declare"(metadata ptr %tens, metadata !4, metadata !DIExpression()), !dbg !6
  call void @"llvm.dbg.declare"(metadata ptr %ones, metadata !5, metadata !DIExpression()), !dbg !6
  store i32 10, ptr %tens
  store i32 2, ptr %ones
  %alone = icmp eq i32 %count, 1
  br i1 %alone, label %change, label %join
change:
  store i32 30, ptr %tens
  store i32 4, ptr %ones
  br label %join
join:
  %high = load i32, ptr %tens
  %low = load i32, ptr %ones
  %sum = add i32 %high, %low
  ret i32 %sum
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
