; Ordinary IR uses what each function's features allow. vectors.rs runs such code.
; RUN: irc-llc -march=x86-64 -O2 -verify-machineinstrs %s -o - | irc-filecheck %s

; CHECK-LABEL: three_operands:
; CHECK:      vpmulld (%rdi), %ymm1, %ymm1
; CHECK-NEXT: vpsubd %ymm0, %ymm1, %ymm0
; CHECK-NEXT: ret
define <8 x i32> @three_operands(<8 x i32> %a, <8 x i32> %b, ptr %p) #2 {
  %c = load <8 x i32>, ptr %p, align 1
  %d = mul <8 x i32> %b, %c
  %e = sub <8 x i32> %d, %a
  ret <8 x i32> %e
}

; AVX alone has no wide integers.
; CHECK-LABEL: halves:
; CHECK-COUNT-2: vpaddd %xmm
; CHECK: vinsertf128 $1,
define <8 x i32> @halves(<8 x i32> %a, <8 x i32> %b) #1 {
  %c = add <8 x i32> %a, %b
  ret <8 x i32> %c
}

; CHECK-LABEL: upper_halves:
; CHECK-NOT:  vzeroupper
; CHECK:      call takes_wide
; CHECK:      vzeroupper
; CHECK-NEXT: call takes_narrow
; CHECK:      vzeroupper
; CHECK:      ret
declare void @takes_wide(<8 x float>)
declare void @takes_narrow(float)
define void @upper_halves(<8 x float> %a) #1 {
  call void @takes_wide(<8 x float> %a)
  call void @takes_narrow(float 1.0)
  ret void
}

; CHECK-LABEL: only_scalars:
; CHECK:      vroundsd $9, %xmm0, %xmm0, %xmm0
; CHECK-NEXT: vfnmadd213sd %xmm2, %xmm1, %xmm0
; CHECK-NEXT: ret
define double @only_scalars(double %a, double %b, double %c) #2 {
  %d = call double @llvm.floor(double %a)
  %e = fneg double %d
  %f = call double @llvm.fmuladd(double %e, double %b, double %c)
  ret double %f
}

; CHECK-LABEL: bytes_reversed:
; CHECK:      pshufb {{.*}}(%rip), %xmm0
; CHECK-NEXT: ret
define <4 x i32> @bytes_reversed(<4 x i32> %a) #0 {
  %b = call <4 x i32> @llvm.bswap(<4 x i32> %a)
  ret <4 x i32> %b
}

; CHECK-LABEL: by_sign:
; CHECK:      vpblendvb %ymm0, %ymm1, %ymm2, %ymm0
; CHECK-NEXT: ret
define <32 x i8> @by_sign(<32 x i8> %a, <32 x i8> %b, <32 x i8> %c) #2 {
  %d = icmp slt <32 x i8> %a, zeroinitializer
  %e = select <32 x i1> %d, <32 x i8> %b, <32 x i8> %c
  ret <32 x i8> %e
}

; CHECK-LABEL: signs:
; CHECK-NOT:  pcmp
; CHECK:      vpmovmskb %ymm0, %eax
define i32 @signs(<32 x i8> %a) #2 {
  %b = icmp slt <32 x i8> %a, zeroinitializer
  %c = bitcast <32 x i1> %b to i32
  ret i32 %c
}

; CHECK-LABEL: saturated:
; CHECK-NOT:  pm{{in|ax}}
; CHECK:      packuswb %xmm1, %xmm0
; CHECK-NEXT: ret
define <16 x i8> @saturated(<16 x i16> %a) {
  %b = call <16 x i16> @llvm.smax(<16 x i16> %a, <16 x i16> zeroinitializer)
  %c = call <16 x i16> @llvm.umin(<16 x i16> %b, <16 x i16> splat (i16 255))
  %d = trunc <16 x i16> %c to <16 x i8>
  ret <16 x i8> %d
}

; CHECK-LABEL: average_of_high_product:
; CHECK:      pmulhw %xmm1, %xmm0
; CHECK-NEXT: pavgw %xmm1, %xmm0
; CHECK-NEXT: ret
define <8 x i16> @average_of_high_product(<8 x i16> %a, <8 x i16> %b) {
  %c = sext <8 x i16> %a to <8 x i32>
  %d = sext <8 x i16> %b to <8 x i32>
  %e = mul <8 x i32> %c, %d
  %f = lshr <8 x i32> %e, splat (i32 16)
  %g = trunc <8 x i32> %f to <8 x i16>
  %h = zext <8 x i16> %g to <8 x i32>
  %i = zext <8 x i16> %b to <8 x i32>
  %j = add <8 x i32> %h, splat (i32 1)
  %k = add <8 x i32> %j, %i
  %l = lshr <8 x i32> %k, splat (i32 1)
  %m = trunc <8 x i32> %l to <8 x i16>
  ret <8 x i16> %m
}

; CHECK-LABEL: byte_shift:
; CHECK:      psrldq $3, %xmm0
; CHECK-NEXT: ret
define <16 x i8> @byte_shift(<16 x i8> %a) {
  %b = shufflevector <16 x i8> %a, <16 x i8> zeroinitializer, <16 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8,
       i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18>
  ret <16 x i8> %b
}

; CHECK-LABEL: mask_in_loop:
; CHECK-NOT:  movmsk
; CHECK:      vpor
; CHECK:      jne
; CHECK:      vmovmskps
define i1 @mask_in_loop(ptr %p, ptr %end) #2 {
entry:
  br label %loop
loop:
  %at = phi ptr [%p, %entry], [%next, %loop]
  %before = phi <8 x i1> [zeroinitializer, %entry], [%seen, %loop]
  %lanes = load <8 x i32>, ptr %at
  %hits = icmp eq <8 x i32> %lanes, splat (i32 7)
  %seen = or <8 x i1> %before, %hits
  %next = getelementptr <8 x i32>, ptr %at, i32 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  %any = call i1 @llvm.vector.reduce.or(<8 x i1> %seen)
  ret i1 %any
}

; CHECK-LABEL: branch_on_test:
; CHECK:      ptest %xmm1, %xmm0
; CHECK-NEXT: j{{n?e}}
define void @branch_on_test(<2 x i64> %a, <2 x i64> %b, ptr %p) #0 {
  %zero = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %a, <2 x i64> %b)
  %holds = icmp eq i32 %zero, 0
  br i1 %holds, label %yes, label %no
yes:
  store i32 1, ptr %p
  br label %no
no:
  ret void
}
declare i32 @llvm.x86.sse41.ptestz(<2 x i64>, <2 x i64>)

; CHECK-LABEL: carries:
; CHECK:     addq
; CHECK-NOT: {{bt|set}}
; CHECK:     adcq
define i64 @carries(i64 %a, i64 %b, i64 %c) {
  %low = call {i8, i64} @llvm.x86.addcarry.64(i8 0, i64 %a, i64 %b)
  %carry = extractvalue {i8, i64} %low, 0
  %high = call {i8, i64} @llvm.x86.addcarry.64(i8 %carry, i64 %c, i64 5)
  %sum = extractvalue {i8, i64} %high, 1
  ret i64 %sum
}
declare {i8, i64} @llvm.x86.addcarry.64(i8, i64, i64)

; CHECK-LABEL: bit_fields:
; CHECK: shrxq
; CHECK: bzhiq
; CHECK: andnq
define i64 @bit_fields(i64 %a, i64 %b, i64 %c) #2 {
  %d = lshr i64 %a, %b
  %e = shl i64 -1, %c
  %f = xor i64 %e, -1
  %g = and i64 %d, %f
  %h = xor i64 %b, -1
  %i = and i64 %g, %h
  ret i64 %i
}

attributes #0 = { nounwind "target-features"="+sse4.1" }
attributes #1 = { nounwind "target-features"="+avx" }
attributes #2 = { nounwind "target-cpu"="haswell" }
