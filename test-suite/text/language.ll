; Every construct, written as the printer writes it, so that printing changes nothing but comments and blank lines.
; RUN: irc-opt -passes=verify %s | diff -B - <(grep -v '^;' %s)

source_filename = "a \22quoted\22 name\0A.c"
target datalayout = "e-p1:32:32-i64:64"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"

%pair = type { i32, %later }
%later = type <{ i8, [2 x half] }>
%"spaced name" = type {}
%0 = type opaque

$group = comdat largest
$own = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\\\FF\00", align 1
@7 = external global %0
@own = linkonce_odr dso_local hidden global %pair { i32 -1, %later <{ i8 1, [2 x half] [half 0xH3C00, half poison] }> }, comdat
@"odd name" = weak thread_local(initialexec) local_unnamed_addr addrspace(1) externally_initialized global i8 undef, section ".data.x", partition "p", comdat($group), align 4294967296, !note !0 #1
@model = common global i256 0, code_model "large", no_sanitize_address, sanitize_memtag
@imported = extern_weak dllimport thread_local global <2 x ptr>
@floats = global { float, float, double, bfloat, x86_fp80, fp128, ppc_fp128 } { float -1.500000e+00, float 0x7FF0000020000000, double 0x3FD5555555555555, bfloat 0xR3F80, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001 }
@wide = global i129 -340282366920938463463374607431768211455
@lanes = global { <2 x i1>, <4 x i8>, <2 x float> } { <2 x i1> <i1 true, i1 false>, <4 x i8> splat (i8 7), <2 x float> zeroinitializer }
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @wide to i64), i64 ptrtoaddr (ptr @lanes to i64)) to i32)
@inside = global ptr getelementptr inbounds nuw inrange(-4, 4) (%pair, ptr @own, i32 0, i32 1)
@addresses = global [5 x ptr] [ptr blockaddress(@flow, %1), ptr dso_local_equivalent @values, ptr no_cfi @values, ptr addrspacecast (ptr addrspace(1) @"odd name" to ptr), ptr ptrauth (ptr @values, i32 1, i64 2)]
@alias = internal alias i8, getelementptr (i8, ptr @wide, i64 1)
@chosen = weak_odr protected ifunc void (), ptr @resolve

declare !note !0 x86_stdcallcc noalias nonnull align 8 dereferenceable(4) ptr @attributes(ptr byval(%pair) align 4, ptr captures(address, ret: provenance) initializes((0, 4), (8, 12)), i8 signext range(i8 -1, 5) "key"="value", float nofpclass(nan inf), ...) allocsize(2) memory(read, argmem: readwrite) uwtable(sync) nounwind alignstack(16) "bare"

declare cc77777 void @types(<vscale x 2 x i8>, target("spirv.Image", void, 1, 0), ptr addrspace(3))

declare void @llvm.mention(metadata, metadata, token)

define ptr @resolve() unnamed_addr section "hot" comdat($group) align 16 gc "shadow-stack" prefix i32 1 prologue { i8 } { i8 -112 } !note !0 {
  ret ptr null
}

define void @values(i32 %a, float %x, <2 x i32> %v, ptr %p) !dbg !4 {
entry:
  %0 = add nuw nsw i32 %a, 1
  %1 = ashr exact i32 %0, %a
  %2 = or disjoint i32 %1, 8
  %3 = fdiv nnan arcp float %x, 2.000000e+00
  %4 = fneg fast float %3
  %5 = icmp samesign ult i32 %a, 9
  %6 = fcmp ninf true float %x, %4
  %7 = select nsz i1 %5, float %x, float %4
  %8 = zext nneg i32 %a to i64
  %9 = trunc nuw i64 %8 to i1
  %10 = freeze <2 x i32> %v
  %11 = insertelement <2 x i32> %v, i32 %a, i64 1
  %12 = shufflevector <2 x i32> %10, <2 x i32> %11, <3 x i32> <i32 3, i32 poison, i32 0>
  %13 = extractelement <3 x i32> %12, i32 %a
  %14 = insertvalue %pair poison, half 0xH0001, 1, 1, 0
  %15 = extractvalue %pair %14, 0
  %"the slot" = alloca inalloca i8, i32 %a, align 2, addrspace(1)
  %16 = getelementptr nusw i8, ptr %p, <2 x i32> %v
  %17 = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !range !1
  store volatile i32 %17, ptr %p, align 1, !note !{!"inline"}
  %18 = cmpxchg weak volatile ptr %p, i32 0, i32 %a acq_rel monotonic, align 4
  %19 = atomicrmw uinc_wrap ptr %p, i32 1 seq_cst
  fence syncscope("agent") release
  %20 = va_arg ptr %p, double
  %21 = notail call afn fastcc inreg float (i32, ...) %p(i32 noundef %a, ptr %p) nounwind [ "deopt"(i32 1, ptr %p), "empty"() ]
  %22 = call i32 asm sideeffect inteldialect "mov $0, $1 } ;", "=r,*m,~{memory}"(ptr elementtype(i32) %p)
  %23 = call i32 @llvm.smax(i32 %a, i32 0)
  %24 = call i64 @llvm.smax(i64 %8, i64 0)
  call void @llvm.mention(metadata i32 %a, metadata !"text", token none)
    #dbg_value(!DIArgList(i32 %a, i32 1), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
    #dbg_declare(ptr %p, !6, !DIExpression(), !7)
  ret void, !dbg !7
}

define i8 @flow(i8 %n, ...) {
  switch i8 %n, label %1 [
    i8 0, label %loop
    i8 -1, label %loop
  ]

1:
  indirectbr ptr blockaddress(@flow, %out), [label %out, label %1]

loop:
  %i = phi i8 [ 0, %0 ], [ 0, %0 ], [ %next, %loop ]
  %next = add i8 %i, 1
  br i1 poison, label %loop, label %2

2:
  callbr void asm "", "!i"()
          to label %3 [label %out]

3:
  unreachable

out:
  %4 = musttail call i8 (i8, ...) @flow(i8 %n, ...)
  ret i8 %4
}

define void @itanium() personality ptr @resolve {
  invoke void @itanium()
          to label %done unwind label %pad

done:
  ret void

pad:
  %1 = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @wide]
  resume { ptr, i32 } %1
}

define void @funclets() personality ptr @resolve {
  invoke void @funclets()
          to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %caught = catchpad within %switch [ptr null, i32 64]
  catchret from %caught to label %done

cleanup:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller

done:
  ret void
}

attributes #0 = { nounwind alignstack=16 "bare" "frame-pointer"="all" }
attributes #1 = { "bss-section"="zeros" }

!llvm.module.flags = !{!2}
!llvm.dbg.cu = !{!3}
!odd\20name = !{!0, !10}

!0 = distinct !{!0, null, !"text", ptr @wide, !{}}
!1 = !{i32 0, i32 4, i32 8, i32 -1}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, emissionKind: FullDebug)
!4 = distinct !DISubprogram(name: "values", file: !5, type: !DISubroutineType(types: !{null}), flags: DIFlagPrototyped | DIFlagNoReturn, spFlags: DISPFlagDefinition, unit: !3)
!5 = !DIFile(filename: "a.c", directory: "")
!6 = !DILocalVariable(name: "a", scope: !4)
!7 = !DILocation(line: 1, column: 2, scope: !4)
!8 = !DIEnumerator(name: "big", value: 18446744073709551615, isUnsigned: true)
!9 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "T", value: !"vector")
!10 = !GenericDINode(tag: DW_TAG_entry_point, operands: {!8, null, !9})

^0 = module: (path: "a).o", hash: (0, 0, 0, 0, 0))
