; Splits the encoding %$X. If it is finite, its magnitude is significand * 2^(exponent - BIAS - FRACTION_BITS).
  %$X.sign = and $T %$X, $SIGN
  %$X.abs = xor $T %$X, %$X.sign
  %$X.shifted = lshr $T %$X.abs, $EXPONENT_SHIFT
  %$X.field = $TO_I32 $T %$X.shifted to i32
  %$X.tiny = icmp eq i32 %$X.field, 0
  %$X.exponent = select i1 %$X.tiny, i32 1, i32 %$X.field
  %$X.fraction = and $T %$X, $FRACTION_MASK
  %$X.leading = select i1 %$X.tiny, $T 0, $T $LEADING_ONE
  %$X.significand = or $T %$X.fraction, %$X.leading
