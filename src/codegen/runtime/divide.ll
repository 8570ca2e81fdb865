; a / b, one bit of the quotient at a time.
define weak hidden $T @$NAME($T %a, $T %b) nounwind comdat {
entry:
  $INCLUDE unpack a
  $INCLUDE unpack b
  %sign = xor $T %a.sign, %b.sign
  %swap = icmp ult $T %a.abs, %b.abs
  %larger = select i1 %swap, $T %b.abs, $T %a.abs
  %not.finite = icmp uge $T %larger, $INFINITY
  %by.zero = icmp eq $T %b.abs, 0
  %is.special = or i1 %not.finite, %by.zero
  br i1 %is.special, label %special, label %finite
special:
  %has.nan = icmp ugt $T %larger, $INFINITY
  ; Here equal magnitudes are two zeros or two infinities.
  %alike = icmp eq $T %a.abs, %b.abs
  %is.nan = or i1 %has.nan, %alike
  %infinity = or $T %sign, $INFINITY
  %limit = select i1 %swap, $T %sign, $T %infinity
  %special.result = select i1 %is.nan, $T $NAN, $T %limit
  ret $T %special.result
finite:
  $INCLUDE normalize a
  $INCLUDE normalize b
  %dividend = lshr $T %a.top, 1
  %divisor = lshr $T %b.top, 1
  br label %step
step:
  %rest = phi $T [ %dividend, %finite ], [ %next.rest, %step ]
  %quotient = phi $T [ 0, %finite ], [ %next.quotient, %step ]
  ; The first bit may be zero, and rounding needs two more than the format has.
  %left = phi i32 [ $FRACTION_BITS, %finite ], [ %next.left, %step ]
  %fits = icmp uge $T %rest, %divisor
  %taken = select i1 %fits, $T %divisor, $T 0
  %reduced = sub $T %rest, %taken
  %next.rest = shl $T %reduced, 1
  %bit = zext i1 %fits to $T
  %doubled = shl $T %quotient, 1
  %next.quotient = or $T %doubled, %bit
  %next.left = sub i32 %left, 1
  %more = icmp sgt i32 %next.left, -4
  br i1 %more, label %step, label %done
done:
  %inexact = icmp ne $T %reduced, 0
  %sticky = zext i1 %inexact to $T
  ; The quotient is (a.top / b.top) * 2^(FRACTION_BITS + 3).
  %significand = or $T %next.quotient, %sticky
  %scales = sub i32 %a.scale, %b.scale
  %biased = add i32 %scales, $BIAS
  %raised = add i32 %biased, $SPARE_BITS
  %exponent = sub i32 %raised, 3
  %result = call $T @__irc_pack$MODE($T %sign, i32 %exponent, $T %significand)
  ret $T %result
}
