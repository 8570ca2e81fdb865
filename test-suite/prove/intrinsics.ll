; The intrinsics on integers, against their definitions and on known values.
; REQUIRES: z3
; RUN: exits 1 irc-prove --timeout=100 %s | irc-filecheck %s

; CHECK: @tgt_abs: proved
define i8 @src_abs(i8 %x) {
  %n = sub i8 0, %x
  %r = call i8 @llvm.smax.i8(i8 %x, i8 %n)
  ret i8 %r
}
define i8 @tgt_abs(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}

; CHECK: @tgt_abs_of_lowest: wrong: the target returns poison
define i8 @src_abs_of_lowest(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}
define i8 @tgt_abs_of_lowest(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 true)
  ret i8 %r
}

; CHECK: @tgt_usub_sat: proved
define i8 @src_usub_sat(i8 %x, i8 %y) {
  %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = sub i8 %x, %m
  ret i8 %r
}
define i8 @tgt_usub_sat(i8 %x, i8 %y) {
  %r = call i8 @llvm.usub.sat.i8(i8 %x, i8 %y)
  ret i8 %r
}

; CHECK: @tgt_sadd_sat: proved
define i8 @src_sadd_sat() {
  ret i8 127
}
define i8 @tgt_sadd_sat() {
  %r = call i8 @llvm.sadd.sat.i8(i8 100, i8 100)
  ret i8 %r
}

; CHECK: @tgt_ssub_sat: proved
define i8 @src_ssub_sat() {
  ret i8 -128
}
define i8 @tgt_ssub_sat() {
  %r = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
  ret i8 %r
}

; CHECK: @tgt_uadd_sat: proved
define i8 @src_uadd_sat() {
  ret i8 255
}
define i8 @tgt_uadd_sat() {
  %r = call i8 @llvm.uadd.sat.i8(i8 200, i8 100)
  ret i8 %r
}

; CHECK: @tgt_sshl_sat: proved
define i8 @src_sshl_sat() {
  ret i8 -128
}
define i8 @tgt_sshl_sat() {
  %r = call i8 @llvm.sshl.sat.i8(i8 -3, i8 6)
  ret i8 %r
}

; CHECK: @tgt_ushl_sat: proved
define i8 @src_ushl_sat() {
  ret i8 192
}
define i8 @tgt_ushl_sat() {
  %r = call i8 @llvm.ushl.sat.i8(i8 3, i8 6)
  ret i8 %r
}

; CHECK: @tgt_scmp: proved
define i2 @src_scmp() {
  ret i2 -1
}
define i2 @tgt_scmp() {
  %r = call i2 @llvm.scmp.i2.i8(i8 -1, i8 1)
  ret i2 %r
}

; CHECK: @tgt_ucmp: proved
define i2 @src_ucmp() {
  ret i2 1
}
define i2 @tgt_ucmp() {
  %r = call i2 @llvm.ucmp.i2.i8(i8 -1, i8 1)
  ret i2 %r
}

; CHECK: @tgt_bswap: proved
define i32 @src_bswap() {
  ret i32 u0x04030201
}
define i32 @tgt_bswap() {
  %r = call i32 @llvm.bswap.i32(i32 u0x01020304)
  ret i32 %r
}

; CHECK: @tgt_bitreverse: proved
define i5 @src_bitreverse() {
  ret i5 24
}
define i5 @tgt_bitreverse() {
  %r = call i5 @llvm.bitreverse.i5(i5 3)
  ret i5 %r
}

; CHECK: @tgt_ctpop: proved
define i8 @src_ctpop() {
  ret i8 8
}
define i8 @tgt_ctpop() {
  %r = call i8 @llvm.ctpop.i8(i8 -1)
  ret i8 %r
}

; CHECK: @tgt_ctlz: proved
define i8 @src_ctlz() {
  ret i8 5
}
define i8 @tgt_ctlz() {
  %r = call i8 @llvm.ctlz.i8(i8 6, i1 true)
  ret i8 %r
}

; CHECK: @tgt_cttz: proved
define i8 @src_cttz() {
  ret i8 8
}
define i8 @tgt_cttz() {
  %r = call i8 @llvm.cttz.i8(i8 0, i1 false)
  ret i8 %r
}

; CHECK: @tgt_cttz_of_zero: proved
define i8 @src_cttz_of_zero() {
  %r = call i8 @llvm.cttz.i8(i8 0, i1 true)
  ret i8 %r
}
define i8 @tgt_cttz_of_zero() {
  ret i8 poison
}

; CHECK: @tgt_fshl: proved
define i5 @src_fshl() {
  ret i5 7
}
define i5 @tgt_fshl() {
  %r = call i5 @llvm.fshl.i5(i5 1, i5 24, i5 7)
  ret i5 %r
}

; CHECK: @tgt_fshr: proved
define i8 @src_fshr() {
  ret i8 65
}
define i8 @tgt_fshr() {
  %r = call i8 @llvm.fshr.i8(i8 1, i8 4, i8 10)
  ret i8 %r
}

; CHECK: @tgt_smul_overflow: proved
define { i8, i1 } @src_smul_overflow() {
  ret { i8, i1 } { i8 -128, i1 true }
}
define { i8, i1 } @tgt_smul_overflow() {
  %r = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 -128, i8 -1)
  ret { i8, i1 } %r
}

; CHECK: @tgt_umul_overflow: proved
define { i8, i1 } @src_umul_overflow() {
  ret { i8, i1 } { i8 255, i1 false }
}
define { i8, i1 } @tgt_umul_overflow() {
  %r = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 15, i8 17)
  ret { i8, i1 } %r
}

; CHECK: @tgt_usub_overflow: proved
define { i8, i1 } @src_usub_overflow() {
  ret { i8, i1 } { i8 -1, i1 true }
}
define { i8, i1 } @tgt_usub_overflow() {
  %r = call { i8, i1 } @llvm.usub.with.overflow.i8(i8 1, i8 2)
  ret { i8, i1 } %r
}

; CHECK: @tgt_reduce_add: proved
define i8 @src_reduce_add() {
  ret i8 7
}
define i8 @tgt_reduce_add() {
  %r = call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> <i8 1, i8 2, i8 4>)
  ret i8 %r
}

; CHECK: @tgt_reduce_smin: proved
define i8 @src_reduce_smin() {
  ret i8 -2
}
define i8 @tgt_reduce_smin() {
  %r = call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -2, i8 4>)
  ret i8 %r
}

; CHECK: @tgt_reduce_poison: proved
define i8 @src_reduce_poison() {
  %r = call i8 @llvm.vector.reduce.and.v2i8(<2 x i8> <i8 0, i8 poison>)
  ret i8 %r
}
define i8 @tgt_reduce_poison() {
  ret i8 poison
}

; CHECK: @tgt_fixed_point: proved
define i4 @src_fixed_point() {
  ret i4 -3
}
define i4 @tgt_fixed_point() {
  %r = call i4 @llvm.smul.fix.i4(i4 3, i4 -2, i32 1)
  ret i4 %r
}

; CHECK: @tgt_assume: proved
define i8 @src_assume(i8 %x) {
  %c = icmp eq i8 %x, 3
  call void @llvm.assume(i1 %c)
  ret i8 %x
}
define i8 @tgt_assume(i8 %x) {
  ret i8 3
}

; CHECK: @tgt_new_assumption: wrong: the target has undefined
define void @src_new_assumption(i1 %c) {
  ret void
}
define void @tgt_new_assumption(i1 %c) {
  call void @llvm.assume(i1 %c)
  ret void
}
