; a + b, or a - b if FLIP is the sign bit.
define weak hidden $T @$NAME($T %a, $T %given) nounwind comdat {
entry:
  %b = xor $T %given, $FLIP
  %a.abs = and $T %a, $ABS_MASK
  %b.abs = and $T %b, $ABS_MASK
  %swap = icmp ult $T %a.abs, %b.abs
  %big = select i1 %swap, $T %b, $T %a
  %small = select i1 %swap, $T %a, $T %b
  $INCLUDE unpack big
  $INCLUDE unpack small
  %opposite = icmp ne $T %big.sign, %small.sign
  %is.finite = icmp ult $T %big.abs, $INFINITY
  br i1 %is.finite, label %finite, label %special
special:
  %has.nan = icmp ugt $T %big.abs, $INFINITY
  %both.infinite = icmp eq $T %small.abs, $INFINITY
  %cancels = and i1 %both.infinite, %opposite
  %is.nan = or i1 %has.nan, %cancels
  %special.result = select i1 %is.nan, $T $NAN, $T %big
  ret $T %special.result
finite:
  ; One bit is left above for the carry.
  %left = shl $T %big.significand, $GUARD_BITS
  %right = shl $T %small.significand, $GUARD_BITS
  %right.distance = sub i32 %big.exponent, %small.exponent
  $INCLUDE shift_sticky right
  %negated = sub $T 0, %right.aligned
  %addend = select i1 %opposite, $T %negated, $T %right.aligned
  %sum = add $T %left, %addend
  ; A zero is negative as the sum of two negative zeros, or of opposites that is rounded downward.
  %is.zero = icmp eq $T %sum, 0
  %mode = call i32 @llvm.get.rounding()
  %downward = icmp eq i32 %mode, 3
  %both.signs = and $T %big.sign, %small.sign
  %either.sign = or $T %big.sign, %small.sign
  %zero.sign = select i1 %downward, $T %either.sign, $T %both.signs
  %sign = select i1 %is.zero, $T %zero.sign, $T %big.sign
  %exponent = add i32 %big.exponent, 1
  %result = call $T @__irc_pack$MODE($T %sign, i32 %exponent, $T %sum)
  ret $T %result
}
