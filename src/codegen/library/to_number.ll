; Reading a number from a string: strtol, strtod and their kin.

; Starts to read `text`, past any white space. Its zero is part of no number, so it needs no other end.
define void @__irc_start_number(ptr %text) {
  call void @__irc_enter_string(ptr %text, ptr inttoptr (i32 -1 to ptr))
  store i32 0, ptr @__irc_scanned
  store i32 0, ptr @__irc_number_end
  tail call void @__irc_start_field(i32 -1)
  ret void
}

; Stores where the number in `text` ended at `end.at`, unless that is null.
define void @__irc_finish_number(ptr %text, ptr %end.at) {
entry:
  call void @__irc_leave_string()
  %unwanted = icmp eq ptr %end.at, null
  br i1 %unwanted, label %done, label %tell
tell:
  %length = load i32, ptr @__irc_number_end
  %end = getelementptr i8, ptr %text, i32 %length
  store ptr %end, ptr %end.at
  br label %done
done:
  ret void
}

; Takes any prefix that goes with the `stated` base, and returns the base. `0b` counts only if `binary`, as in C23.
define i32 @__irc_scan_prefix(i32 %stated, i1 %binary) {
entry:
  %free = icmp eq i32 %stated, 0
  %digit = call i32 @__irc_scan_digit(i32 1)
  %zero = icmp eq i32 %digit, 0
  br i1 %zero, label %marked, label %done
marked:
  %char = call i32 @__irc_field_peek()
  %letter = or i32 %char, 32
  %is.x = icmp eq i32 %letter, 120
  %is.b = icmp eq i32 %letter, 98
  %is.binary = and i1 %is.b, %binary
  %is.prefix = or i1 %is.x, %is.binary
  %named = select i1 %is.x, i32 16, i32 2
  %same = icmp eq i32 %named, %stated
  %allowed = or i1 %same, %free
  %prefixed = and i1 %is.prefix, %allowed
  br i1 %prefixed, label %take, label %done
take:
  call i32 @__irc_field_get()
  ret i32 %named
done:
  %implied = select i1 %zero, i32 8, i32 10
  %base = select i1 %free, i32 %implied, i32 %stated
  ret i32 %base
}

declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64)

; A number whose magnitude is at most `greatest`, or one more for a negative one of a `signed` type. Past that, it is
; the nearest that the type has, and errno is ERANGE.
define i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %stated, i64 %greatest, i1 %signed, i1 %binary) {
entry:
  %too.high = icmp ugt i32 %stated, 36
  %unary = icmp eq i32 %stated, 1
  %invalid = or i1 %too.high, %unary
  br i1 %invalid, label %refuse, label %start
refuse:
  store i32 22, ptr @__irc_errno
  ret i64 0
start:
  call void @__irc_start_number(ptr %text)
  %negative = call i1 @__irc_scan_sign()
  %base = call i32 @__irc_scan_prefix(i32 %stated, i1 %binary)
  %wide.base = zext i32 %base to i64
  br label %next
next:
  %value = phi i64 [ 0, %start ], [ %longer, %append ]
  %wrapped = phi i1 [ false, %start ], [ %has.wrapped, %append ]
  %digit = call i32 @__irc_scan_digit(i32 %base)
  %more = icmp sge i32 %digit, 0
  br i1 %more, label %append, label %finish
append:
  %product = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %value, i64 %wide.base)
  %shifted = extractvalue { i64, i1 } %product, 0
  %overflows = extractvalue { i64, i1 } %product, 1
  %wide.digit = zext i32 %digit to i64
  %longer = add i64 %shifted, %wide.digit
  %carries = icmp ult i64 %longer, %wide.digit
  %wraps = or i1 %overflows, %carries
  %has.wrapped = or i1 %wrapped, %wraps
  br label %next
finish:
  call void @__irc_finish_number(ptr %text, ptr %end.at)
  %reaches.least = and i1 %signed, %negative
  %extra = zext i1 %reaches.least to i64
  %limit = add i64 %greatest, %extra
  %above = icmp ugt i64 %value, %limit
  %out.of.range = or i1 %wrapped, %above
  br i1 %out.of.range, label %clamp, label %done
clamp:
  ; In the type's own width, the least number has the bits of its magnitude.
  store i32 34, ptr @__irc_errno
  ret i64 %limit
done:
  %negated = sub i64 0, %value
  %result = select i1 %negative, i64 %negated, i64 %value
  ret i64 %result
}

define i32 @strtol(ptr %text, ptr %end.at, i32 %base) {
  %wide = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0x7fffffff, i1 true, i1 false)
  %value = trunc i64 %wide to i32
  ret i32 %value
}

define i32 @strtoul(ptr %text, ptr %end.at, i32 %base) {
  %wide = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0xffffffff, i1 false, i1 false)
  %value = trunc i64 %wide to i32
  ret i32 %value
}

define i64 @strtoll(ptr %text, ptr %end.at, i32 %base) {
  %value = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0x7fffffffffffffff, i1 true, i1 false)
  ret i64 %value
}

define i64 @strtoull(ptr %text, ptr %end.at, i32 %base) {
  %value = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0xffffffffffffffff, i1 false, i1 false)
  ret i64 %value
}

define i32 @__isoc23_strtol(ptr %text, ptr %end.at, i32 %base) {
  %wide = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0x7fffffff, i1 true, i1 true)
  %value = trunc i64 %wide to i32
  ret i32 %value
}

define i32 @__isoc23_strtoul(ptr %text, ptr %end.at, i32 %base) {
  %wide = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0xffffffff, i1 false, i1 true)
  %value = trunc i64 %wide to i32
  ret i32 %value
}

define i64 @__isoc23_strtoll(ptr %text, ptr %end.at, i32 %base) {
  %value = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0x7fffffffffffffff, i1 true, i1 true)
  ret i64 %value
}

define i64 @__isoc23_strtoull(ptr %text, ptr %end.at, i32 %base) {
  %value = call i64 @__irc_to_integer(ptr %text, ptr %end.at, i32 %base, i64 u0xffffffffffffffff, i1 false, i1 true)
  ret i64 %value
}

define i32 @atoi(ptr %text) {
  %value = tail call i32 @strtol(ptr %text, ptr null, i32 10)
  ret i32 %value
}

define i64 @atoll(ptr %text) {
  %value = tail call i64 @strtoll(ptr %text, ptr null, i32 10)
  ret i64 %value
}

; A float, for a type whose normal numbers are from `least` up to below `limit`. For digits that come to anything else
; but zero, errno is ERANGE.
define double @__irc_to_float(ptr %text, ptr %end.at, i1 %single, double %least, double %limit) {
entry:
  call void @__irc_start_number(ptr %text)
  store i32 0, ptr @__irc_digit_count
  %value = call double @__irc_scan_float(i1 %single)
  call void @__irc_finish_number(ptr %text, ptr %end.at)
  %count = load i32, ptr @__irc_digit_count
  %has.digits = icmp ne i32 %count, 0
  %magnitude = call double @llvm.fabs.f64(double %value)
  %tiny = fcmp olt double %magnitude, %least
  %huge = fcmp oge double %magnitude, %limit
  %extreme = or i1 %tiny, %huge
  %out.of.range = and i1 %has.digits, %extreme
  br i1 %out.of.range, label %complain, label %done
complain:
  store i32 34, ptr @__irc_errno
  br label %done
done:
  ; A sign alone is no number, not even a negative zero.
  %length = load i32, ptr @__irc_number_end
  %absent = icmp eq i32 %length, 0
  %result = select i1 %absent, double 0.0, double %value
  ret double %result
}

define double @strtod(ptr %text, ptr %end.at) {
  %value = call double @__irc_to_float(ptr %text, ptr %end.at, i1 false, double 0x0010000000000000, double 0x7FF0000000000000)
  ret double %value
}

define float @strtof(ptr %text, ptr %end.at) {
  %wide = call double @__irc_to_float(ptr %text, ptr %end.at, i1 true, double 0x3810000000000000, double 0x47EFFFFFF0000000)
  %value = fptrunc double %wide to float
  ret float %value
}

define double @atof(ptr %text) {
  %value = tail call double @strtod(ptr %text, ptr null)
  ret double %value
}
