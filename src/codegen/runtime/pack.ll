; significand * 2^(exponent - BIAS - (BITS - 1)), rounded in the current mode. Bit 0 may stand for further bits,
; provided that the significand is at least two bits longer than the format's.
define weak hidden $T @$NAME($T %sign, i32 %exponent, $T %significand) nounwind comdat {
entry:
  %is.zero = icmp eq $T %significand, 0
  br i1 %is.zero, label %zero, label %normalize
zero:
  ret $T %sign
normalize:
  $INCLUDE direction sign
  %zeros = call $T @llvm.ctlz.$T($T %significand, i1 true)
  %top = shl $T %significand, %zeros
  %moved = $TO_I32 $T %zeros to i32
  %scale = sub i32 %exponent, %moved
  %overflows = icmp sge i32 %scale, $MAX_FIELD
  br i1 %overflows, label %infinite, label %finite
infinite:
  %escapes = or i1 %to.nearest, %outward
  %limit = select i1 %escapes, $T $INFINITY, $T $LARGEST
  %signed.limit = or $T %sign, %limit
  ret $T %signed.limit
finite:
  %below = sub i32 %scale, 1
  %is.tiny = icmp slt i32 %below, 0
  br i1 %is.tiny, label %subnormal, label %round
subnormal:
  %top.distance = sub i32 0, %below
  $INCLUDE shift_sticky top
  br label %round
round:
  %exact = phi $T [ %top, %finite ], [ %top.aligned, %subnormal ]
  %base = phi i32 [ %below, %finite ], [ 0, %subnormal ]
  %kept = lshr $T %exact, $SPARE_BITS
  %rest = and $T %exact, $SPARE_MASK
  %odd = and $T %kept, 1
  %nudged = add $T %rest, %odd
  %past.half = icmp ugt $T %nudged, $SPARE_HALF
  %inexact = icmp ne $T %rest, 0
  %pushed = and i1 %inexact, %outward
  %goes.up = select i1 %to.nearest, i1 %past.half, i1 %pushed
  %step = zext i1 %goes.up to $T
  %rounded = add $T %kept, %step
  ; The leading one, or a carry out of it, adds to the exponent.
  %leading = lshr $T %rounded, $FRACTION_BITS
  %wide.base = $FROM_I32 i32 %base to $T
  %field = add $T %wide.base, %leading
  %placed = shl $T %field, $EXPONENT_SHIFT
  %fraction = and $T %rounded, $FRACTION_MASK
  %is.normal = icmp ne $T %leading, 0
  %stored.one = select i1 %is.normal, $T $STORED_ONE, $T 0
  %low = or $T %fraction, %stored.one
  %abs = or $T %placed, %low
  %result = or $T %sign, %abs
  ret $T %result
}
