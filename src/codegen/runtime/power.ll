; base^exponent, by squaring from the exponent's low bit up.
define weak hidden $T @$NAME($T %base, i32 %exponent) nounwind comdat {
entry:
  %negative = icmp slt i32 %exponent, 0
  %negated = sub i32 0, %exponent
  %count = select i1 %negative, i32 %negated, i32 %exponent
  br label %step
step:
  %bits = phi i32 [ %count, %entry ], [ %higher, %square ]
  %factor = phi $T [ %base, %entry ], [ %squared, %square ]
  %product = phi $T [ $ONE, %entry ], [ %next, %square ]
  %odd = trunc i32 %bits to i1
  br i1 %odd, label %multiply, label %advance
multiply:
  %multiplied = call $T @__irc_mul$MODE3($T %product, $T %factor)
  br label %advance
advance:
  %next = phi $T [ %product, %step ], [ %multiplied, %multiply ]
  %higher = lshr i32 %bits, 1
  %more = icmp ne i32 %higher, 0
  br i1 %more, label %square, label %done
square:
  %squared = call $T @__irc_mul$MODE3($T %factor, $T %factor)
  br label %step
done:
  br i1 %negative, label %invert, label %positive
invert:
  %inverse = call $T @__irc_div$MODE3($T $ONE, $T %next)
  ret $T %inverse
positive:
  ret $T %next
}
