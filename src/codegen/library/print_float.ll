; The float conversions of printf: a, e, f and g, correctly rounded.

; Prints the digits from the first, or from the units if those come before it, to `places` after the units. With
; `trim`, zeros at the end of the fraction are left out.
define void @__irc_print_fixed(i32 %units, i32 %places, i1 %trim) {
entry:
  %count = load i32, ptr @__irc_digit_count
  %small = icmp sle i32 %count, %units
  %past.units = add i32 %units, 1
  %above = select i1 %small, i32 %past.units, i32 %count
  call void @__irc_print_digits(i32 %above, i32 %units)
  %lowest = sub i32 %units, %places
  br label %test
test:
  %last = phi i32 [ %lowest, %entry ], [ %raised, %test ]
  %digit = call i32 @__irc_digit(i32 %last)
  %raised = add i32 %last, 1
  %zero = icmp eq i32 %digit, 0
  %any = icmp slt i32 %last, %units
  %useless = and i1 %zero, %any
  %dropped = and i1 %useless, %trim
  br i1 %dropped, label %test, label %fraction
fraction:
  %flags = load i32, ptr @__irc_flags
  %hash = and i32 %flags, 8
  %forced = icmp ne i32 %hash, 0
  %pointed = or i1 %any, %forced
  %points = zext i1 %pointed to i32
  call void @__irc_repeat(i32 46, i32 %points)
  call void @__irc_print_digits(i32 %units, i32 %last)
  ret void
}

; Prints `letter`, a sign, and at least `least` digits.
define void @__irc_print_exponent(i32 %letter, i32 %exponent, i32 %least) {
  call void @__irc_print_letter(i32 %letter)
  %negative = icmp slt i32 %exponent, 0
  %sign = select i1 %negative, i32 45, i32 43
  call void @__irc_print(i32 %sign)
  %negated = sub i32 0, %exponent
  %magnitude = select i1 %negative, i32 %negated, i32 %exponent
  %wide = zext i32 %magnitude to i64
  call void @__irc_set_digits(i64 %wide, i32 10)
  %count = load i32, ptr @__irc_digit_count
  %short = icmp slt i32 %count, %least
  %digits = select i1 %short, i32 %least, i32 %count
  call void @__irc_print_digits(i32 %digits, i32 0)
  ret void
}

; Prints the magnitude mantissa * 2^(exponent - 52) as %a does.
define void @__irc_print_hexadecimal(i64 %mantissa, i32 %exponent) {
  %precision = load i32, ptr @__irc_precision
  %unstated = icmp slt i32 %precision, 0
  %places = select i1 %unstated, i32 13, i32 %precision
  %lowest = sub i32 13, %places
  call void @__irc_set_digits(i64 %mantissa, i32 16)
  call void @__irc_round_digits(i32 %lowest, i32 16)
  call void @__irc_print_fixed(i32 13, i32 %places, i1 %unstated)
  call void @__irc_print_exponent(i32 80, i32 %exponent, i32 1)
  ret void
}

; Rounds to `places` digits after the first, and returns the index of the first. For zero that is `units`.
define i32 @__irc_round_significant(i32 %units, i32 %places) {
  %count = load i32, ptr @__irc_digit_count
  %kept = add i32 %places, 1
  %lowest = sub i32 %count, %kept
  call void @__irc_round_digits(i32 %lowest, i32 10)
  %new.count = load i32, ptr @__irc_digit_count
  %top = sub i32 %new.count, 1
  %zero = icmp eq i32 %new.count, 0
  %first = select i1 %zero, i32 %units, i32 %top
  ret i32 %first
}

; Prints the same magnitude as %e, %f or %g does.
define void @__irc_print_decimal(i32 %letter, i64 %mantissa, i32 %exponent) {
entry:
  %stated = load i32, ptr @__irc_precision
  %unstated = icmp slt i32 %stated, 0
  %precision = select i1 %unstated, i32 6, i32 %stated
  %scale = sub i32 %exponent, 52
  %units = call i32 @__irc_expand(i64 %mantissa, i32 %scale)
  %is.fixed = icmp eq i32 %letter, 102
  br i1 %is.fixed, label %fixed, label %floating
fixed:
  %lowest = sub i32 %units, %precision
  call void @__irc_round_digits(i32 %lowest, i32 10)
  call void @__irc_print_fixed(i32 %units, i32 %precision, i1 false)
  ret void
floating:
  %general = icmp eq i32 %letter, 103
  %some = icmp sgt i32 %precision, 0
  %counts.first = and i1 %general, %some
  %less = zext i1 %counts.first to i32
  %places = sub i32 %precision, %less
  %first = call i32 @__irc_round_significant(i32 %units, i32 %places)
  %power = sub i32 %first, %units
  %flags = load i32, ptr @__irc_flags
  %hash = and i32 %flags, 8
  %plain = icmp eq i32 %hash, 0
  %trim = and i1 %general, %plain
  %not.tiny = icmp sge i32 %power, -4
  %not.huge = icmp sle i32 %power, %places
  %moderate = and i1 %not.tiny, %not.huge
  %positional = and i1 %general, %moderate
  br i1 %positional, label %shortest, label %scientific
shortest:
  %after.point = sub i32 %places, %power
  call void @__irc_print_fixed(i32 %units, i32 %after.point, i1 %trim)
  ret void
scientific:
  call void @__irc_print_fixed(i32 %first, i32 %places, i1 %trim)
  call void @__irc_print_exponent(i32 69, i32 %power, i32 2)
  ret void
}

define void @__irc_print_float(i32 %letter, i64 %encoding) {
entry:
  %negative = icmp slt i64 %encoding, 0
  %fraction = and i64 %encoding, u0x000fffffffffffff
  %top = lshr i64 %encoding, 52
  %top.word = trunc i64 %top to i32
  %biased = and i32 %top.word, 2047
  %whole = icmp eq i64 %fraction, 0
  %finite = icmp ne i32 %biased, 2047
  %is.a = icmp eq i32 %letter, 97
  %hexadecimal = and i1 %is.a, %finite
  %flags = load i32, ptr @__irc_flags
  call void @__irc_print_prefix(i1 %negative, i32 %flags, i1 %hexadecimal)
  br i1 %finite, label %number, label %word
word:
  %first = select i1 %whole, i32 73, i32 78
  %second = select i1 %whole, i32 78, i32 65
  %third = select i1 %whole, i32 70, i32 78
  call void @__irc_print_letter(i32 %first)
  call void @__irc_print_letter(i32 %second)
  call void @__irc_print_letter(i32 %third)
  ret void
number:
  %normal = icmp ne i32 %biased, 0
  %with.one = or i64 %fraction, u0x0010000000000000
  %mantissa = select i1 %normal, i64 %with.one, i64 %fraction
  %unbiased = sub i32 %biased, 1023
  %least = select i1 %whole, i32 0, i32 -1022
  %exponent = select i1 %normal, i32 %unbiased, i32 %least
  br i1 %is.a, label %binary, label %decimal
binary:
  call void @__irc_print_hexadecimal(i64 %mantissa, i32 %exponent)
  ret void
decimal:
  call void @__irc_print_decimal(i32 %letter, i64 %mantissa, i32 %exponent)
  ret void
}
