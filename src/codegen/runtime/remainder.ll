; C's fmod, which is exact. It takes one step for each power of two between b and a.
define weak hidden $T @$NAME($T %a, $T %b) nounwind comdat {
entry:
  $INCLUDE unpack a
  $INCLUDE unpack b
  %not.finite = icmp uge $T %a.abs, $INFINITY
  ; Zero wraps around, and so joins the NaNs.
  %b.lowered = sub $T %b.abs, 1
  %bad.divisor = icmp uge $T %b.lowered, $INFINITY
  %is.nan = or i1 %not.finite, %bad.divisor
  %too.small = icmp ult $T %a.abs, %b.abs
  %is.special = or i1 %is.nan, %too.small
  br i1 %is.special, label %special, label %finite
special:
  %special.result = select i1 %is.nan, $T $NAN, $T %a
  ret $T %special.result
finite:
  $INCLUDE normalize a
  $INCLUDE normalize b
  %dividend = lshr $T %a.top, 1
  %divisor = lshr $T %b.top, 1
  br label %step
step:
  %rest = phi $T [ %dividend, %finite ], [ %next.rest, %step ]
  %scale = phi i32 [ %a.scale, %finite ], [ %next.scale, %step ]
  %fits = icmp uge $T %rest, %divisor
  %taken = select i1 %fits, $T %divisor, $T 0
  %reduced = sub $T %rest, %taken
  %next.rest = shl $T %reduced, 1
  %next.scale = sub i32 %scale, 1
  %more = icmp sgt i32 %scale, %b.scale
  br i1 %more, label %step, label %done
done:
  %result = call $T @__irc_pack$MODE($T %a.sign, i32 %b.scale, $T %next.rest)
  ret $T %result
}
