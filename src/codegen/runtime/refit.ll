; Gives %$X, of the source type, the result type with the same top bits. Bit 0 of %$X.fitted stands for those cut off.
  %$X.widened = $WIDEN $SOURCE_T %$X to $WIDE
  %$X.raised = shl $WIDE %$X.widened, $BITS_GAINED
  %$X.lowered = lshr $WIDE %$X.raised, $BITS_LOST
  %$X.high = $NARROW $WIDE %$X.lowered to $T
  %$X.low = and $WIDE %$X.raised, $LOST_MASK
  %$X.inexact = icmp ne $WIDE %$X.low, 0
  %$X.sticky = zext i1 %$X.inexact to $T
  %$X.fitted = or $T %$X.high, %$X.sticky
