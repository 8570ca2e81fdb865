; Reading numbers from the input, for scanf, strtod and the course library.

; How many more characters the current field may take.
@__irc_field_left = global i32 0

; Whether the current field has had a digit.
@__irc_field_valid = global i1 false

; How many characters this call of scanf has taken.
@__irc_scanned = global i32 0

; How many it had taken when they last made a whole number. strtol and strtod give back what they took after that.
@__irc_number_end = global i32 0

; Notes that a number ends `back` characters ago.
define void @__irc_end_number(i32 %back) {
  %scanned = load i32, ptr @__irc_scanned
  %end = sub i32 %scanned, %back
  store i32 %end, ptr @__irc_number_end
  ret void
}

define i32 @__irc_scan_get() {
  %count = load i32, ptr @__irc_scanned
  %more = add i32 %count, 1
  store i32 %more, ptr @__irc_scanned
  %char = call i32 @__irc_get()
  ret i32 %char
}

; The next character of the field, or -1.
define i32 @__irc_field_peek() {
entry:
  %left = load i32, ptr @__irc_field_left
  %full = icmp eq i32 %left, 0
  br i1 %full, label %none, label %peek
peek:
  %char = call i32 @__irc_peek()
  ret i32 %char
none:
  ret i32 -1
}

define i32 @__irc_field_get() {
  %left = load i32, ptr @__irc_field_left
  %rest = sub i32 %left, 1
  store i32 %rest, ptr @__irc_field_left
  %char = call i32 @__irc_scan_get()
  ret i32 %char
}

; Takes the next character if it is `wanted` once `case`, which is 0 or 32, is set in it.
define i1 @__irc_field_accept(i32 %wanted, i32 %case) {
entry:
  %char = call i32 @__irc_field_peek()
  %folded = or i32 %char, %case
  %found = icmp eq i32 %folded, %wanted
  br i1 %found, label %take, label %done
take:
  call i32 @__irc_field_get()
  br label %done
done:
  ret i1 %found
}

define i1 @__irc_is_space(i32 %char) {
  %blank = icmp eq i32 %char, 32
  %past.tab = sub i32 %char, 9
  %control = icmp ult i32 %past.tab, 5
  %space = or i1 %blank, %control
  ret i1 %space
}

; Skips white space, and starts a field of at most `width` characters.
define void @__irc_start_field(i32 %width) {
entry:
  store i32 %width, ptr @__irc_field_left
  store i1 false, ptr @__irc_field_valid
  br label %test
test:
  %char = call i32 @__irc_peek()
  %space = call i1 @__irc_is_space(i32 %char)
  br i1 %space, label %skip, label %done
skip:
  call i32 @__irc_scan_get()
  br label %test
done:
  ret void
}

; Takes any sign, and says whether it was a minus.
define i1 @__irc_scan_sign() {
entry:
  %minus = call i1 @__irc_field_accept(i32 45, i32 0)
  br i1 %minus, label %done, label %plus
plus:
  call i1 @__irc_field_accept(i32 43, i32 0)
  br label %done
done:
  ret i1 %minus
}

; Takes a digit of `base` and returns its value, or else returns -1.
define i32 @__irc_scan_digit(i32 %base) {
entry:
  %char = call i32 @__irc_field_peek()
  %decimal = sub i32 %char, 48
  %is.decimal = icmp ult i32 %decimal, 10
  %lower = or i32 %char, 32
  %is.letter = icmp sge i32 %lower, 97
  %letter = sub i32 %lower, 87
  %other = select i1 %is.letter, i32 %letter, i32 99
  %digit = select i1 %is.decimal, i32 %decimal, i32 %other
  %valid = icmp ult i32 %digit, %base
  br i1 %valid, label %take, label %none
take:
  call i32 @__irc_field_get()
  store i1 true, ptr @__irc_field_valid
  %scanned = load i32, ptr @__irc_scanned
  store i32 %scanned, ptr @__irc_number_end
  ret i32 %digit
none:
  ret i32 -1
}

; Takes `0x`, `0` or nothing, and returns 16, `after.zero` or `otherwise`.
define i32 @__irc_scan_base(i32 %after.zero, i32 %otherwise) {
entry:
  %digit = call i32 @__irc_scan_digit(i32 1)
  %zero = icmp eq i32 %digit, 0
  br i1 %zero, label %marked, label %plain
marked:
  %hexadecimal = call i1 @__irc_field_accept(i32 120, i32 32)
  %base = select i1 %hexadecimal, i32 16, i32 %after.zero
  ret i32 %base
plain:
  ret i32 %otherwise
}

; A sign and digits. A `stated` base of 0 lets the prefix choose.
define i64 @__irc_scan_integer(i32 %stated) {
entry:
  %negative = call i1 @__irc_scan_sign()
  switch i32 %stated, label %start [ i32 0, label %any  i32 16, label %hexadecimal ]
any:
  %chosen = call i32 @__irc_scan_base(i32 8, i32 10)
  br label %start
hexadecimal:
  call i32 @__irc_scan_base(i32 16, i32 16)
  br label %start
start:
  %base = phi i32 [ %stated, %entry ], [ %chosen, %any ], [ 16, %hexadecimal ]
  %wide.base = zext i32 %base to i64
  br label %digits
digits:
  %value = phi i64 [ 0, %start ], [ %longer, %digits ]
  %digit = call i32 @__irc_scan_digit(i32 %base)
  %wide.digit = zext i32 %digit to i64
  %shifted = mul i64 %value, %wide.base
  %longer = add i64 %shifted, %wide.digit
  %more = icmp sge i32 %digit, 0
  br i1 %more, label %digits, label %done
done:
  %negated = sub i64 0, %value
  %result = select i1 %negative, i64 %negated, i64 %value
  ret i64 %result
}

; Reads digits, with a point among them or not, into the long decimal number. Returns how many of them belong after the
; point. Past 400 digits, the rest only count.
define i32 @__irc_scan_mantissa(i32 %base) {
entry:
  store i32 0, ptr @__irc_digit_count
  br label %next
next:
  %places = phi i32 [ 0, %entry ], [ %deeper, %keep ], [ %shallower, %drop ], [ %places, %point ]
  %step = phi i32 [ 0, %entry ], [ %step, %keep ], [ %step, %drop ], [ 1, %point ]
  %digit = call i32 @__irc_scan_digit(i32 %base)
  %is.digit = icmp sge i32 %digit, 0
  br i1 %is.digit, label %found, label %other
found:
  %deeper = add i32 %places, %step
  %count = load i32, ptr @__irc_digit_count
  %room = icmp slt i32 %count, 400
  br i1 %room, label %keep, label %drop
keep:
  call void @__irc_multiply_add(i32 0, i32 %base, i32 %digit, i32 10)
  br label %next
drop:
  %shallower = sub i32 %deeper, 1
  br label %next
other:
  %whole = icmp eq i32 %step, 0
  br i1 %whole, label %point, label %done
point:
  %pointed = call i1 @__irc_field_accept(i32 46, i32 0)
  br i1 %pointed, label %next, label %done
done:
  ret i32 %places
}

; Reads `marker` and a decimal exponent if they come next. One that is far out of range stops growing.
define i32 @__irc_scan_exponent(i32 %marker) {
entry:
  %marked = call i1 @__irc_field_accept(i32 %marker, i32 32)
  br i1 %marked, label %read, label %none
read:
  %negative = call i1 @__irc_scan_sign()
  br label %digits
digits:
  %value = phi i32 [ 0, %read ], [ %kept, %digits ]
  %digit = call i32 @__irc_scan_digit(i32 10)
  %tens = mul i32 %value, 10
  %longer = add i32 %tens, %digit
  %huge = icmp ugt i32 %value, 10000000
  %kept = select i1 %huge, i32 %value, i32 %longer
  %more = icmp sge i32 %digit, 0
  br i1 %more, label %digits, label %done
done:
  %negated = sub i32 0, %value
  %exponent = select i1 %negative, i32 %negated, i32 %value
  ret i32 %exponent
none:
  ret i32 0
}

; Takes as much of the lower-case `word` as comes next in either case, and returns how many letters that is.
define i32 @__irc_scan_word(ptr %word) {
entry:
  br label %next
next:
  %count = phi i32 [ 0, %entry ], [ %more, %next ]
  %at = getelementptr i8, ptr %word, i32 %count
  %byte = load i8, ptr %at
  %letter = zext i8 %byte to i32
  %matched = call i1 @__irc_field_accept(i32 %letter, i32 32)
  %more = add i32 %count, 1
  br i1 %matched, label %next, label %done
done:
  ret i32 %count
}

@__irc_infinity = constant [9 x i8] c"infinity\00"

@__irc_nan = constant [4 x i8] c"nan\00"

; Takes what may follow `nan`: letters, digits and `_` in brackets. Says whether they are absent or whole.
define i1 @__irc_scan_payload() {
entry:
  %opened = call i1 @__irc_field_accept(i32 40, i32 0)
  br i1 %opened, label %next, label %absent
next:
  %digit = call i32 @__irc_scan_digit(i32 36)
  %is.digit = icmp sge i32 %digit, 0
  br i1 %is.digit, label %next, label %other
other:
  %underscore = call i1 @__irc_field_accept(i32 95, i32 0)
  br i1 %underscore, label %next, label %close
close:
  %closed = call i1 @__irc_field_accept(i32 41, i32 0)
  ret i1 %closed
absent:
  ret i1 true
}

; A float with any sign. If `single`, a second rounding to a float gives the right one.
define double @__irc_scan_float(i1 %single) {
entry:
  %negative = call i1 @__irc_scan_sign()
  %of.infinity = call i32 @__irc_scan_word(ptr @__irc_infinity)
  switch i32 %of.infinity, label %infinite [ i32 0, label %finite  i32 1, label %failed  i32 2, label %failed ]
infinite:
  ; Between `inf` and `infinity`, the field is not valid, but it starts with a number.
  %spelled.out = icmp eq i32 %of.infinity, 8
  %past.inf = sub i32 %of.infinity, 3
  %extra = select i1 %spelled.out, i32 0, i32 %past.inf
  %exact = icmp eq i32 %extra, 0
  store i1 %exact, ptr @__irc_field_valid
  call void @__irc_end_number(i32 %extra)
  br label %done
finite:
  %of.nan = call i32 @__irc_scan_word(ptr @__irc_nan)
  switch i32 %of.nan, label %failed [ i32 0, label %number  i32 3, label %nan ]
nan:
  %past.nan = load i32, ptr @__irc_scanned
  %whole = call i1 @__irc_scan_payload()
  %past.payload = load i32, ptr @__irc_scanned
  %end = select i1 %whole, i32 %past.payload, i32 %past.nan
  store i32 %end, ptr @__irc_number_end
  store i1 %whole, ptr @__irc_field_valid
  br label %done
number:
  %value = call double @__irc_scan_magnitude(i1 %single)
  br label %done
done:
  %magnitude = phi double [ 0x7FF0000000000000, %infinite ], [ 0x7FF8000000000000, %nan ], [ %value, %number ]
  %negated = fneg double %magnitude
  %result = select i1 %negative, double %negated, double %magnitude
  ret double %result
failed:
  ret double 0.0
}

; A decimal or hexadecimal float. If `single`, it is rounded to odd, so that a second rounding to a float is right.
define double @__irc_scan_magnitude(i1 %single) {
entry:
  %base = call i32 @__irc_scan_base(i32 10, i32 10)
  %past.prefix = load i32, ptr @__irc_scanned
  %places = call i32 @__irc_scan_mantissa(i32 %base)
  %decimal = icmp eq i32 %base, 10
  ; The zero of `0x` is a number, but no digit of a hexadecimal one.
  %valid = load i1, ptr @__irc_field_valid
  %past.digits = load i32, ptr @__irc_number_end
  %has.own = icmp sgt i32 %past.digits, %past.prefix
  %enough = or i1 %decimal, %has.own
  %has.digits = and i1 %valid, %enough
  store i1 %has.digits, ptr @__irc_field_valid
  br i1 %has.digits, label %measure, label %done
measure:
  call void @__irc_end_number(i32 0)
  %marker = select i1 %decimal, i32 101, i32 112
  %written = call i32 @__irc_scan_exponent(i32 %marker)
  %decimal.units = sub i32 %places, %written
  %units = select i1 %decimal, i32 %decimal.units, i32 0
  %bit.places = shl i32 %places, 2
  %binary.scale = sub i32 %written, %bit.places
  %scale = select i1 %decimal, i32 0, i32 %binary.scale
  %count = load i32, ptr @__irc_digit_count
  %whole = sub i32 %count, %units
  %empty = icmp eq i32 %count, 0
  %tiny = icmp slt i32 %whole, -410
  %zero = or i1 %empty, %tiny
  br i1 %zero, label %done, label %large
large:
  %huge = icmp sgt i32 %whole, 410
  br i1 %huge, label %done, label %convert
convert:
  %parts = call { i64, i32 } @__irc_contract(i32 %units)
  %mantissa = extractvalue { i64, i32 } %parts, 0
  %exponent = extractvalue { i64, i32 } %parts, 1
  %low = and i64 %mantissa, 255
  %carried = add i64 %low, 255
  %marked = or i64 %mantissa, %carried
  %odd = and i64 %marked, -256
  %chosen = select i1 %single, i64 %odd, i64 %mantissa
  %rounded = uitofp i64 %chosen to double
  %power = add i32 %exponent, %scale
  %scaled = call double @__irc_scale(double %rounded, i32 %power)
  br label %done
done:
  %magnitude = phi double [ 0.0, %entry ], [ 0.0, %measure ], [ 0x7FF0000000000000, %large ], [ %scaled, %convert ]
  ret double %magnitude
}

; value * 2^power, in two steps of which only the second can round.
define double @__irc_scale(double %value, i32 %power) {
  %too.low = icmp slt i32 %power, -2000
  %raised = select i1 %too.low, i32 -2000, i32 %power
  %too.high = icmp sgt i32 %raised, 2000
  %clamped = select i1 %too.high, i32 2000, i32 %raised
  %half = ashr i32 %clamped, 1
  %rest = sub i32 %clamped, %half
  %half.biased = add i32 %half, 1023
  %rest.biased = add i32 %rest, 1023
  %half.wide = zext i32 %half.biased to i64
  %rest.wide = zext i32 %rest.biased to i64
  %half.bits = shl i64 %half.wide, 52
  %rest.bits = shl i64 %rest.wide, 52
  %first = bitcast i64 %half.bits to double
  %second = bitcast i64 %rest.bits to double
  %partly = fmul double %value, %first
  %result = fmul double %partly, %second
  ret double %result
}

; Gives 0 if no number comes next.
define i32 @getint() {
  call void @__irc_start_field(i32 -1)
  %wide = call i64 @__irc_scan_integer(i32 10)
  %value = trunc i64 %wide to i32
  ret i32 %value
}

define float @getfloat() {
  call void @__irc_start_field(i32 -1)
  %wide = call double @__irc_scan_float(i1 true)
  %value = fptrunc double %wide to float
  ret float %value
}
