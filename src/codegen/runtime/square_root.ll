; The square root, one bit at a time.
define weak hidden $T @$NAME($T %a) nounwind comdat {
entry:
  $INCLUDE unpack a
  %is.zero = icmp eq $T %a.abs, 0
  %is.infinite = icmp eq $T %a, $INFINITY
  %is.own.root = or i1 %is.zero, %is.infinite
  ; The encodings above infinity's are the NaNs and the negative numbers.
  %is.invalid = icmp ugt $T %a, $INFINITY
  %is.special = or i1 %is.own.root, %is.invalid
  br i1 %is.special, label %special, label %finite
special:
  %special.result = select i1 %is.own.root, $T %a, $T $NAN
  ret $T %special.result
finite:
  $INCLUDE normalize a
  ; With an even exponent, the radicand is from one to four units. The unit is three bits below the top.
  %unbiased = sub i32 %a.scale, $BIAS
  %odd = trunc i32 %unbiased to i1
  %count = select i1 %odd, $T 2, $T 3
  %radicand = lshr $T %a.top, %count
  %unit = lshr $T $SIGN, 3
  br label %step
step:
  %rest = phi $T [ %radicand, %finite ], [ %next.rest, %step ]
  %root = phi $T [ 0, %finite ], [ %next.root, %step ]
  %bit = phi $T [ %unit, %finite ], [ %next.bit, %step ]
  ; (root + bit)^2 - root^2 = (2 * root + bit) * bit
  %doubled = shl $T %root, 1
  %cost = add $T %doubled, %bit
  %fits = icmp uge $T %rest, %cost
  %taken = select i1 %fits, $T %cost, $T 0
  %gained = select i1 %fits, $T %bit, $T 0
  %reduced = sub $T %rest, %taken
  %next.rest = shl $T %reduced, 1
  %next.root = or $T %root, %gained
  %next.bit = lshr $T %bit, 1
  %more = icmp ne $T %next.bit, 0
  br i1 %more, label %step, label %done
done:
  %inexact = icmp ne $T %reduced, 0
  %sticky = zext i1 %inexact to $T
  %significand = or $T %next.root, %sticky
  %halved = ashr i32 %unbiased, 1
  %biased = add i32 %halved, $BIAS
  %exponent = add i32 %biased, 3
  %result = call $T @__irc_pack$MODE($T 0, i32 %exponent, $T %significand)
  ret $T %result
}
