; One long decimal number, with which floats are printed and read exactly.

; The digits, the least significant first.
@__irc_digits = global [2048 x i8] zeroinitializer

@__irc_digit_count = global i32 0

; The digit at `index`, which is 0 outside the number.
define i32 @__irc_digit(i32 %index) {
entry:
  %count = load i32, ptr @__irc_digit_count
  %inside = icmp ult i32 %index, %count
  br i1 %inside, label %fetch, label %outside
fetch:
  %at = getelementptr i8, ptr @__irc_digits, i32 %index
  %byte = load i8, ptr %at
  %digit = zext i8 %byte to i32
  ret i32 %digit
outside:
  ret i32 0
}

; Multiplies the digits from index `first` up by `factor`, and adds `addend` to them. Both are at most 2^28.
define void @__irc_multiply_add(i32 %first, i32 %factor, i32 %addend, i32 %base) {
entry:
  %count = load i32, ptr @__irc_digit_count
  br label %test
test:
  %index = phi i32 [ %first, %entry ], [ %next, %step ]
  %carry = phi i32 [ %addend, %entry ], [ %high, %step ]
  %inside = icmp slt i32 %index, %count
  %carrying = icmp ne i32 %carry, 0
  %more = or i1 %inside, %carrying
  br i1 %more, label %step, label %done
step:
  %at = getelementptr i8, ptr @__irc_digits, i32 %index
  %byte = load i8, ptr %at
  %stored = zext i8 %byte to i32
  %digit = select i1 %inside, i32 %stored, i32 0
  %product = mul i32 %digit, %factor
  %sum = add i32 %product, %carry
  %high = udiv i32 %sum, %base
  %low = urem i32 %sum, %base
  %low.byte = trunc i32 %low to i8
  store i8 %low.byte, ptr %at
  %next = add i32 %index, 1
  br label %test
done:
  store i32 %index, ptr @__irc_digit_count
  ret void
}

; Sets the number to `value`, in `base`, which is at most 16. Zero has no digits.
define void @__irc_set_digits(i64 %value, i32 %base) {
entry:
  store i32 0, ptr @__irc_digit_count
  br label %piece
piece:
  %shift = phi i64 [ 48, %entry ], [ %next, %piece ]
  %shifted = lshr i64 %value, %shift
  %low = trunc i64 %shifted to i32
  %bits = and i32 %low, 65535
  call void @__irc_multiply_add(i32 0, i32 65536, i32 %bits, i32 %base)
  %next = sub i64 %shift, 16
  %finished = icmp eq i64 %shift, 0
  br i1 %finished, label %done, label %piece
done:
  ret void
}

; Whether any digit below `index` is not zero.
define i1 @__irc_any_below(i32 %index) {
entry:
  br label %test
test:
  %above = phi i32 [ %index, %entry ], [ %at, %look ]
  %more = icmp sgt i32 %above, 0
  br i1 %more, label %look, label %done
look:
  %at = sub i32 %above, 1
  %digit = call i32 @__irc_digit(i32 %at)
  %zero = icmp eq i32 %digit, 0
  br i1 %zero, label %test, label %done
done:
  ret i1 %more
}

; Rounds so that the digits below `index` can be dropped; a tie goes to even.
define void @__irc_round_digits(i32 %index, i32 %base) {
entry:
  %below = sub i32 %index, 1
  %kept = call i32 @__irc_digit(i32 %index)
  %dropped = call i32 @__irc_digit(i32 %below)
  %inexact = call i1 @__irc_any_below(i32 %below)
  %odd = trunc i32 %kept to i1
  %past.tie = or i1 %inexact, %odd
  %nudge = zext i1 %past.tie to i32
  %weight = add i32 %dropped, %nudge
  %half = lshr i32 %base, 1
  %up = icmp ugt i32 %weight, %half
  br i1 %up, label %increment, label %done
increment:
  call void @__irc_multiply_add(i32 %index, i32 1, i32 1, i32 %base)
  br label %done
done:
  ret void
}

; Sets the number to mantissa * 2^exponent, and returns the index of the digit for units. As 2^-n is 5^n / 10^n, that
; is n for an exponent of -n.
define i32 @__irc_expand(i64 %mantissa, i32 %exponent) {
entry:
  call void @__irc_set_digits(i64 %mantissa, i32 10)
  %fraction = icmp slt i32 %exponent, 0
  %negated = sub i32 0, %exponent
  %times = select i1 %fraction, i32 %negated, i32 %exponent
  %prime = select i1 %fraction, i32 5, i32 2
  %eighth.power = select i1 %fraction, i32 390625, i32 256
  br label %test
test:
  %left = phi i32 [ %times, %entry ], [ %rest, %scale ]
  %finished = icmp eq i32 %left, 0
  br i1 %finished, label %done, label %scale
scale:
  %many = icmp uge i32 %left, 8
  %factor = select i1 %many, i32 %eighth.power, i32 %prime
  %used = select i1 %many, i32 8, i32 1
  call void @__irc_multiply_add(i32 0, i32 %factor, i32 0, i32 10)
  %rest = sub i32 %left, %used
  br label %test
done:
  %units = select i1 %fraction, i32 %negated, i32 0
  ret i32 %units
}

; The number, whose units are at index `point`, as a mantissa of 18 digits and a power of two. The mantissa is odd if
; it is inexact, so it rounds as the number does. The number is not zero.
define { i64, i32 } @__irc_contract(i32 %point) {
entry:
  br label %test
test:
  %units = phi i32 [ %point, %entry ], [ %units.next, %scale ]
  %exponent = phi i32 [ 0, %entry ], [ %exponent.next, %scale ]
  %count = load i32, ptr @__irc_digit_count
  %whole = sub i32 %count, %units
  %ready = icmp eq i32 %whole, 18
  br i1 %ready, label %gather, label %scale
scale:
  %small = icmp slt i32 %whole, 18
  %factor = select i1 %small, i32 8, i32 125
  %moved = select i1 %small, i32 0, i32 3
  %shift = select i1 %small, i32 -3, i32 3
  call void @__irc_multiply_add(i32 0, i32 %factor, i32 0, i32 10)
  %units.next = add i32 %units, %moved
  %exponent.next = add i32 %exponent, %shift
  br label %test
gather:
  %above = phi i32 [ %count, %test ], [ %index, %gather ]
  %sum = phi i64 [ 0, %test ], [ %mantissa, %gather ]
  %index = sub i32 %above, 1
  %digit = call i32 @__irc_digit(i32 %index)
  %wide = zext i32 %digit to i64
  %tens = mul i64 %sum, 10
  %mantissa = add i64 %tens, %wide
  %finished = icmp eq i32 %index, %units
  br i1 %finished, label %done, label %gather
done:
  %inexact = call i1 @__irc_any_below(i32 %units)
  %sticky = zext i1 %inexact to i64
  %marked = or i64 %mantissa, %sticky
  %first = insertvalue { i64, i32 } poison, i64 %marked, 0
  %both = insertvalue { i64, i32 } %first, i32 %exponent, 1
  ret { i64, i32 } %both
}
