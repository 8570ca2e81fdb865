; Moves the leading one of an unpacked %$X to the top bit: the magnitude is top * 2^(scale - BIAS - (BITS - 1)).
  %$X.nonzero = or $T %$X.significand, 1
  %$X.zeros = call $T @llvm.ctlz.$T($T %$X.nonzero, i1 false)
  %$X.top = shl $T %$X.significand, %$X.zeros
  %$X.moved = $TO_I32 $T %$X.zeros to i32
  %$X.unmoved = add i32 %$X.exponent, $SPARE_BITS
  %$X.scale = sub i32 %$X.unmoved, %$X.moved
