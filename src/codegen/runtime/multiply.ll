; a * b.
define weak hidden $T @$NAME($T %a, $T %b) nounwind comdat {
entry:
  $INCLUDE unpack a
  $INCLUDE unpack b
  %sign = xor $T %a.sign, %b.sign
  %swap = icmp ult $T %a.abs, %b.abs
  %larger = select i1 %swap, $T %b.abs, $T %a.abs
  %is.finite = icmp ult $T %larger, $INFINITY
  br i1 %is.finite, label %finite, label %special
special:
  %has.nan = icmp ugt $T %larger, $INFINITY
  %smaller = select i1 %swap, $T %a.abs, $T %b.abs
  %has.zero = icmp eq $T %smaller, 0
  %is.nan = or i1 %has.nan, %has.zero
  %infinity = or $T %sign, $INFINITY
  %special.result = select i1 %is.nan, $T $NAN, $T %infinity
  ret $T %special.result
finite:
  $INCLUDE normalize a
  $INCLUDE normalize b
  %a.wide = zext $T %a.top to $DOUBLE_T
  %b.wide = zext $T %b.top to $DOUBLE_T
  %product = mul $DOUBLE_T %a.wide, %b.wide
  %upper = lshr $DOUBLE_T %product, $BITS
  %high = trunc $DOUBLE_T %upper to $T
  %low = trunc $DOUBLE_T %product to $T
  %inexact = icmp ne $T %low, 0
  %sticky = zext i1 %inexact to $T
  %significand = or $T %high, %sticky
  %scales = add i32 %a.scale, %b.scale
  %unbiased = sub i32 %scales, $BIAS
  %exponent = add i32 %unbiased, 1
  %result = call $T @__irc_pack$MODE($T %sign, i32 %exponent, $T %significand)
  ret $T %result
}
