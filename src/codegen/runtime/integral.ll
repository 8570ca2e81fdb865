; Rounds to a whole number: away from zero if AWAY, which is one of the tests below, and otherwise towards it.
define weak hidden $T @$NAME($T %a) nounwind comdat {
entry:
  $INCLUDE unpack a
  %unbiased = sub i32 %a.exponent, $BIAS
  %is.whole = icmp sge i32 %unbiased, $FRACTION_BITS
  br i1 %is.whole, label %whole, label %split
whole:
  %is.nan = icmp ugt $T %a.abs, $INFINITY
  %same = select i1 %is.nan, $T $NAN, $T %a
  ret $T %same
split:
  %below.one = icmp slt i32 %unbiased, 0
  br i1 %below.one, label %small, label %large
small:
  %one.half = sub $T $ONE, $LEADING_ONE
  br label %choose
large:
  %places = sub i32 $FRACTION_BITS, %unbiased
  %count = $FROM_I32 i32 %places to $T
  %units.bit = shl $T 1, %count
  %halves.bit = lshr $T %units.bit, 1
  %mask = sub $T %units.bit, 1
  %fraction = and $T %a, %mask
  %digit = and $T %a.significand, %units.bit
  %is.odd = icmp ne $T %digit, 0
  br label %choose
choose:
  ; Adding the unit to the encoding adds one to the magnitude.
  %unit = phi $T [ $ONE, %small ], [ %units.bit, %large ]
  %half = phi $T [ %one.half, %small ], [ %halves.bit, %large ]
  %rest = phi $T [ %a.abs, %small ], [ %fraction, %large ]
  %odd = phi i1 [ false, %small ], [ %is.odd, %large ]
  %inexact = icmp ne $T %rest, 0
  %negative = icmp slt $T %a, 0
  %for.floor = and i1 %inexact, %negative
  %for.ceil = xor i1 %inexact, %for.floor
  %for.round = icmp uge $T %rest, %half
  %past.half = icmp ugt $T %rest, %half
  %for.roundeven = select i1 %odd, i1 %for.round, i1 %past.half
  $INCLUDE direction a
  %pushed = and i1 %inexact, %outward
  %for.rint = select i1 %to.nearest, i1 %for.roundeven, i1 %pushed
  %step = select i1 $AWAY, $T %unit, $T 0
  %truncated = sub $T %a, %rest
  %result = add $T %truncated, %step
  ret $T %result
}
