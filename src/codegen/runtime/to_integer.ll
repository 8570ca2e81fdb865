; A float rounded towards zero, signed or not. As in C and in IR, the result is unspecified if it does not fit.
define weak hidden $T @$NAME($SOURCE_T %a) nounwind comdat {
entry:
  $INCLUDE_SOURCE unpack a
  %unbiased = sub i32 %a.exponent, $SOURCE_BIAS
  ; A negative exponent is large as an unsigned number.
  %in.range = icmp ult i32 %unbiased, $BITS
  br i1 %in.range, label %whole, label %zero
zero:
  ret $T 0
whole:
  %top = shl $SOURCE_T %a.significand, $SOURCE_SPARE_BITS
  $INCLUDE refit top
  %distance = sub i32 $TOP_BIT, %unbiased
  %count = $FROM_I32 i32 %distance to $T
  %abs = lshr $T %top.high, %count
  %negated = sub $T 0, %abs
  %negative = icmp slt $SOURCE_T %a, 0
  %result = select i1 %negative, $T %negated, $T %abs
  ret $T %result
}
