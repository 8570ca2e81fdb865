; The float nearest to an integer.
define weak hidden $T @$NAME($SOURCE_T %a) nounwind comdat {
entry:
  %top.set = icmp slt $SOURCE_T %a, 0
  %negative = and i1 %top.set, $SIGNED
  %sign = select i1 %negative, $T $SIGN, $T 0
  %negated = sub $SOURCE_T 0, %a
  %abs = select i1 %negative, $SOURCE_T %negated, $SOURCE_T %a
  %nonzero = or $SOURCE_T %abs, 1
  %zeros = call $SOURCE_T @llvm.ctlz.$SOURCE_T($SOURCE_T %nonzero, i1 false)
  %top = shl $SOURCE_T %abs, %zeros
  $INCLUDE refit top
  %moved = $SOURCE_TO_I32 $SOURCE_T %zeros to i32
  %unbiased = sub i32 $SOURCE_TOP_BIT, %moved
  %exponent = add i32 %unbiased, $BIAS
  %result = call $T @__irc_pack$MODE($T %sign, i32 %exponent, $T %top.fitted)
  ret $T %result
}
