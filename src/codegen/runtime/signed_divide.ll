; Applies the routine UNSIGNED to the magnitudes. A remainder has the sign of a, and a quotient that of a * b.
define weak hidden $T @$NAME($T %a, $T %b) nounwind comdat {
  %a.mask = ashr $T %a, $TOP_BIT
  %b.mask = ashr $T %b, $TOP_BIT
  %a.flipped = xor $T %a, %a.mask
  %b.flipped = xor $T %b, %b.mask
  %a.abs = sub $T %a.flipped, %a.mask
  %b.abs = sub $T %b.flipped, %b.mask
  %abs = call $T @__irc_$UNSIGNED$MODE3($T %a.abs, $T %b.abs)
  %differing = xor $T %a.mask, %b.mask
  %mask = select i1 $REMAINDER, $T %a.mask, $T %differing
  %flipped = xor $T %abs, %mask
  %result = sub $T %flipped, %mask
  ret $T %result
}
