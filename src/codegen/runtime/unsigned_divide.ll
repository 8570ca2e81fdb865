; The quotient, or the remainder if REMAINDER is true. It takes one step for each bit that the quotient can have.
define weak hidden $T @$NAME($T %a, $T %b) nounwind comdat {
entry:
  %either = or $T %a, %b
  %upper = lshr $T %either, $HALF_BITS
  %is.short = icmp eq $T %upper, 0
  br i1 %is.short, label %short, label %long
short:
  %a.half = trunc $T %a to i$HALF_BITS
  %b.half = trunc $T %b to i$HALF_BITS
  %half = $OPERATION i$HALF_BITS %a.half, %b.half
  %short.result = zext i$HALF_BITS %half to $T
  ret $T %short.result
long:
  %too.small = icmp ult $T %a, %b
  br i1 %too.small, label %done, label %align
align:
  %a.zeros = call $T @llvm.ctlz.$T($T %a, i1 false)
  %b.zeros = call $T @llvm.ctlz.$T($T %b, i1 false)
  %distance = sub $T %b.zeros, %a.zeros
  %aligned = shl $T %b, %distance
  %steps = trunc $T %distance to i32
  br label %step
step:
  %rest = phi $T [ %a, %align ], [ %next.rest, %step ]
  %divisor = phi $T [ %aligned, %align ], [ %next.divisor, %step ]
  %quotient = phi $T [ 0, %align ], [ %next.quotient, %step ]
  %left = phi i32 [ %steps, %align ], [ %next.left, %step ]
  %fits = icmp uge $T %rest, %divisor
  %taken = select i1 %fits, $T %divisor, $T 0
  %next.rest = sub $T %rest, %taken
  %bit = zext i1 %fits to $T
  %doubled = shl $T %quotient, 1
  %next.quotient = or $T %doubled, %bit
  %next.divisor = lshr $T %divisor, 1
  %next.left = sub i32 %left, 1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %step, label %done
done:
  %remainder = phi $T [ %a, %long ], [ %next.rest, %step ]
  %whole = phi $T [ 0, %long ], [ %next.quotient, %step ]
  %result = select i1 $REMAINDER, $T %remainder, $T %whole
  ret $T %result
}
