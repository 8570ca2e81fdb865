; Vectors and intrinsics.

define <4 x i32> @lanes(<4 x i32> %a, <4 x i16> %b, ptr %p, i32 %i) {
  %wide = sext <4 x i16> %b to <4 x i32>
  %loaded = load <4 x i32>, ptr %p, align 4
  %sum = add <4 x i32> %wide, %loaded
  %shifted = shl <4 x i32> %sum, splat (i32 3)
  %less = icmp ult <4 x i32> %shifted, %a
  %chosen = select <4 x i1> %less, <4 x i32> %sum, <4 x i32> %a
  %lane = extractelement <4 x i32> %chosen, i32 %i
  %put = insertelement <4 x i32> %chosen, i32 %lane, i64 1
  %spread = shufflevector <4 x i32> %put, <4 x i32> poison, <4 x i32> zeroinitializer
  %bytes = trunc <4 x i32> %spread to <4 x i8>
  store <4 x i8> %bytes, ptr %p
  %real = sitofp <4 x i32> %put to <4 x float>
  %square = fmul <4 x float> %real, %real
  %whole = fptosi <4 x float> %square to <4 x i32>
  %least = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %whole, <4 x i32> %a)
  %frozen = freeze <4 x i32> %least
  ret <4 x i32> %frozen
}

define i64 @bits(i64 %x, i64 %y, double %z, <2 x i64> %v) {
  %pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  %product = extractvalue { i64, i1 } %pair, 0
  %zeros = call i64 @llvm.ctlz.i64(i64 %product, i1 false)
  %turned = call i64 @llvm.fshl.i64(i64 %x, i64 %zeros, i64 7)
  %size = call double @llvm.fabs.f64(double %z)
  %clamped = call i64 @llvm.fptosi.sat.i64.f64(double %size)
  %sum = call i64 @llvm.uadd.sat.i64(i64 %turned, i64 %clamped)
  %all = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %v)
  %result = sub i64 %sum, %all
  ret i64 %result
}
