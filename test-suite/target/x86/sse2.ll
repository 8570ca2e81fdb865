; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: run-on i686,x86-64 %s | irc-filecheck %s --check-prefix=OUT

; CHECK-LABEL: matches:
; CHECK: pshufd $0,
; CHECK: pcmpeqb
; CHECK-NEXT: pmovmskb
; CHECK-NOT: pextr
define i16 @matches(ptr %bytes, i8 %wanted) nounwind {
  %all = load <16 x i8>, ptr %bytes, align 1
  %first = insertelement <16 x i8> poison, i8 %wanted, i32 0
  %each = shufflevector <16 x i8> %first, <16 x i8> poison, <16 x i32> zeroinitializer
  %equal = icmp eq <16 x i8> %all, %each
  %r = bitcast <16 x i1> %equal to i16
  ret i16 %r
}

; CHECK-LABEL: total:
; CHECK: punpcklbw
; CHECK: punpcklwd
; CHECK: paddd
; CHECK: paddd
; CHECK-NEXT: movd
define i32 @total(ptr %bytes) nounwind {
  %narrow = load <4 x i8>, ptr %bytes, align 1
  %wide = zext <4 x i8> %narrow to <4 x i32>
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %wide)
  ret i32 %r
}

; CHECK-LABEL: lowered:
; CHECK: psubusw %xmm1, %xmm0
; CHECK-NEXT: ret
define <8 x i16> @lowered(<8 x i16> %a, <8 x i16> %b) nounwind {
  %r = call <8 x i16> @llvm.usub.sat.v8i16(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}

; Halves are packed like integers, but must not be converted like them.
; CHECK-LABEL: last_half:
; CHECK-NOT: cvtdq2
define i16 @last_half(<4 x i32> %integers) nounwind {
  %halves = sitofp <4 x i32> %integers to <4 x half>
  %last = extractelement <4 x half> %halves, i32 3
  %r = bitcast half %last to i16
  ret i16 %r
}

; I686-LABEL: whole:
; I686-NOT: fldcw
; I686: psrlq
define i64 @whole(double %signed, float %unsigned) nounwind {
  %a = fptosi double %signed to i64
  %b = fptoui float %unsigned to i64
  %r = xor i64 %a, %b
  ret i64 %r
}

@text = private constant [16 x i8] c"abracadabra, aha"
@format = private constant [32 x i8] c"%hx %d %hd %hx %llx %llx %llx\0A\00\00"
declare i32 @printf(ptr, ...)

; OUT: a4a9 406 0 4200 fffffffffffffffe 7f00000000000000 ffffff0000000000
define i32 @main() {
  %matches = call i16 @matches(ptr @text, i8 97)
  %total = call i32 @total(ptr @text)
  %lowered = call <8 x i16> @lowered(<8 x i16> splat (i16 3), <8 x i16> splat (i16 -1))
  %lane = extractelement <8 x i16> %lowered, i32 5
  %half = call i16 @last_half(<4 x i32> <i32 0, i32 1, i32 2, i32 3>)
  %small = call i64 @whole(double -2.75, float 0.5)
  %least = call i64 @whole(double 0xC3E0000000000000, float 0x43EFE00000000000)
  %most = call i64 @whole(double -0.25, float 0x43EFFFFFE0000000)
  call i32 (ptr, ...) @printf(ptr @format, i16 %matches, i32 %total, i16 %lane, i16 %half, i64 %small, i64 %least, i64 %most)
  ret i32 0
}
