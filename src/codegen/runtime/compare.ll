; LESS, 0 or GREATER as a is below, equal to or above b, and UNORDERED if either is a NaN.
define weak hidden i32 @$NAME($T %a, $T %b) nounwind comdat {
entry:
  %a.abs = and $T %a, $ABS_MASK
  %b.abs = and $T %b, $ABS_MASK
  %swap = icmp ult $T %a.abs, %b.abs
  %larger = select i1 %swap, $T %b.abs, $T %a.abs
  %has.nan = icmp ugt $T %larger, $INFINITY
  br i1 %has.nan, label %unordered, label %ordered
unordered:
  ret i32 $UNORDERED
ordered:
  %zeros = icmp eq $T %larger, 0
  %same = icmp eq $T %a, %b
  %equal = or i1 %zeros, %same
  ; Encodings are ordered as signed integers are, except that two negative ones are reversed.
  %below = icmp slt $T %a, %b
  %common = and $T %a, %b
  %reversed = icmp slt $T %common, 0
  %less = xor i1 %below, %reversed
  %order = select i1 %less, i32 $LESS, i32 $GREATER
  %result = select i1 %equal, i32 0, i32 %order
  ret i32 %result
}
