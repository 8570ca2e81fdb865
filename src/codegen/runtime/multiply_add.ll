; a * b + c, rounded once. The source type is the integer of twice the width, which holds the whole product.
define weak hidden $T @$NAME($T %a, $T %b, $T %c) nounwind comdat {
entry:
  $INCLUDE unpack a
  $INCLUDE unpack b
  $INCLUDE unpack c
  %swap = icmp ult $T %a.abs, %b.abs
  %larger = select i1 %swap, $T %b.abs, $T %a.abs
  %smaller = select i1 %swap, $T %a.abs, $T %b.abs
  %not.finite = icmp uge $T %larger, $INFINITY
  %has.zero = icmp eq $T %smaller, 0
  %is.exact = or i1 %not.finite, %has.zero
  br i1 %is.exact, label %exact.product, label %finite.product
exact.product:
  %exact = call $T @__irc_mul$MODE3($T %a, $T %b)
  br label %add
finite.product:
  %c.finite = icmp ult $T %c.abs, $INFINITY
  br i1 %c.finite, label %finite, label %add
add:
  %term = phi $T [ %exact, %exact.product ], [ 0, %finite.product ]
  %added = call $T @__irc_add$MODE3($T %term, $T %c)
  ret $T %added
finite:
  %c.zero = icmp eq $T %c.abs, 0
  br i1 %c.zero, label %multiply, label %fuse
multiply:
  %multiplied = call $T @__irc_mul$MODE3($T %a, $T %b)
  ret $T %multiplied
fuse:
  $INCLUDE normalize a
  $INCLUDE normalize b
  $INCLUDE normalize c
  ; Both terms leave the top bit free, for a carry or a borrow.
  %a.wide = zext $T %a.top to $SOURCE_T
  %b.wide = zext $T %b.top to $SOURCE_T
  %c.wide = zext $T %c.top to $SOURCE_T
  %whole = mul $SOURCE_T %a.wide, %b.wide
  %product = lshr $SOURCE_T %whole, 1
  %addend = shl $SOURCE_T %c.wide, $TOP_BIT
  %scales = add i32 %a.scale, %b.scale
  %unbiased = sub i32 %scales, $BIAS
  %product.scale = add i32 %unbiased, 1
  %product.sign = xor $T %a.sign, %b.sign
  %c.leads = icmp sgt i32 %c.scale, %product.scale
  %left = select i1 %c.leads, $SOURCE_T %addend, $SOURCE_T %product
  %right = select i1 %c.leads, $SOURCE_T %product, $SOURCE_T %addend
  %left.scale = select i1 %c.leads, i32 %c.scale, i32 %product.scale
  %right.scale = select i1 %c.leads, i32 %product.scale, i32 %c.scale
  %right.distance = sub i32 %left.scale, %right.scale
  $INCLUDE_SOURCE shift_sticky right
  %opposite = icmp ne $T %product.sign, %c.sign
  %overtakes = icmp ugt $SOURCE_T %right.aligned, %left
  %big = select i1 %overtakes, $SOURCE_T %right.aligned, $SOURCE_T %left
  %small = select i1 %overtakes, $SOURCE_T %left, $SOURCE_T %right.aligned
  %negated = sub $SOURCE_T 0, %small
  %change = select i1 %opposite, $SOURCE_T %negated, $SOURCE_T %small
  %sum = add $SOURCE_T %big, %change
  %c.wins = xor i1 %c.leads, %overtakes
  %winning.sign = select i1 %c.wins, $T %c.sign, $T %product.sign
  %cancels = icmp eq $SOURCE_T %sum, 0
  %mode = call i32 @llvm.get.rounding()
  %downward = icmp eq i32 %mode, 3
  %zero.sign = select i1 %downward, $T $SIGN, $T 0
  %sign = select i1 %cancels, $T %zero.sign, $T %winning.sign
  %nonzero = or $SOURCE_T %sum, 1
  %zeros = call $SOURCE_T @llvm.ctlz.$SOURCE_T($SOURCE_T %nonzero, i1 false)
  %top = shl $SOURCE_T %sum, %zeros
  $INCLUDE refit top
  %moved = trunc $SOURCE_T %zeros to i32
  %raised = add i32 %left.scale, 1
  %exponent = sub i32 %raised, %moved
  %result = call $T @__irc_pack$MODE($T %sign, i32 %exponent, $T %top.fitted)
  ret $T %result
}
