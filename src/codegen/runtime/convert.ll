; A float in another format. A NaN keeps those bits of its sign and payload that are in KEPT.
define weak hidden $T @$NAME($SOURCE_T %a) nounwind comdat {
entry:
  $INCLUDE_SOURCE unpack a
  %negative = icmp slt $SOURCE_T %a, 0
  %sign = select i1 %negative, $T $SIGN, $T 0
  %is.finite = icmp ult $SOURCE_T %a.abs, $SOURCE_INFINITY
  br i1 %is.finite, label %finite, label %special
special:
  %payload = shl $SOURCE_T %a.fraction, $SOURCE_SPARE_BITS
  $INCLUDE refit payload
  %fraction = lshr $T %payload.high, $SPARE_BITS
  %signed = or $T %sign, %fraction
  %kept = and $T %signed, $KEPT
  %nan = or $T %kept, $NAN
  %infinity = or $T %sign, $INFINITY
  %is.nan = icmp ugt $SOURCE_T %a.abs, $SOURCE_INFINITY
  %special.result = select i1 %is.nan, $T %nan, $T %infinity
  ret $T %special.result
finite:
  $INCLUDE_SOURCE normalize a
  $INCLUDE refit a.top
  %unbiased = sub i32 %a.scale, $SOURCE_BIAS
  %exponent = add i32 %unbiased, $BIAS
  %result = call $T @__irc_pack$MODE($T %sign, i32 %exponent, $T %a.top.fitted)
  ret $T %result
}
