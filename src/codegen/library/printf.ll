; printf and its kin, with flags, widths, precisions and lengths, for the conversions d, i, u, o, x, X, c, s, p, n and %,
; and the float ones.
;
; The flags are bits: 1 is `-`, 2 `+`, 4 a space, 8 `#` and 16 `0`. A precision of -1 means none. A field with a width
; is converted twice, the first time in silence to measure it.

@__irc_printed = global i32 0

; The routine that takes each character, or null for silence.
@__irc_sink = global ptr null

@__irc_flags = global i32 0

@__irc_precision = global i32 0

; The zeros that pad the field, which follow its sign and prefix.
@__irc_zeros = global i32 0

; 32 for a lower-case conversion and 0 for an upper-case one: what to add to a capital.
@__irc_case = global i32 0

define void @__irc_print(i32 %char) {
entry:
  %count = load i32, ptr @__irc_printed
  %more = add i32 %count, 1
  store i32 %more, ptr @__irc_printed
  %sink = load ptr, ptr @__irc_sink
  %silent = icmp eq ptr %sink, null
  br i1 %silent, label %done, label %print
print:
  tail call void %sink(i32 %char)
  ret void
done:
  ret void
}

define void @__irc_repeat(i32 %char, i32 %times) {
entry:
  br label %test
test:
  %left = phi i32 [ %times, %entry ], [ %rest, %print ]
  %more = icmp sgt i32 %left, 0
  br i1 %more, label %print, label %done
print:
  call void @__irc_print(i32 %char)
  %rest = sub i32 %left, 1
  br label %test
done:
  ret void
}

; Prints at most `limit` characters.
define void @__irc_print_string(ptr %text, i32 %limit) {
entry:
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %print ]
  %full = icmp eq i32 %index, %limit
  br i1 %full, label %done, label %fetch
fetch:
  %at = getelementptr i8, ptr %text, i32 %index
  %byte = load i8, ptr %at
  %char = zext i8 %byte to i32
  %ends = icmp eq i32 %char, 0
  br i1 %ends, label %done, label %print
print:
  call void @__irc_print(i32 %char)
  %next = add i32 %index, 1
  br label %test
done:
  ret void
}

define void @__irc_print_letter(i32 %capital) {
  %case = load i32, ptr @__irc_case
  %char = or i32 %capital, %case
  call void @__irc_print(i32 %char)
  ret void
}

; Prints the digits below index `above`, down to index `last`.
define void @__irc_print_digits(i32 %above, i32 %last) {
entry:
  br label %test
test:
  %previous = phi i32 [ %above, %entry ], [ %index, %print ]
  %more = icmp sgt i32 %previous, %last
  br i1 %more, label %print, label %done
print:
  %index = sub i32 %previous, 1
  %digit = call i32 @__irc_digit(i32 %index)
  %is.letter = icmp ugt i32 %digit, 9
  %first = select i1 %is.letter, i32 55, i32 48
  %capital = add i32 %first, %digit
  call void @__irc_print_letter(i32 %capital)
  br label %test
done:
  ret void
}

; Prints a sign if one is due under `flags`, `0x` if asked, and the padding zeros.
define void @__irc_print_prefix(i1 %negative, i32 %flags, i1 %hexadecimal) {
entry:
  %plus = and i32 %flags, 2
  %wants.plus = icmp ne i32 %plus, 0
  %either = and i32 %flags, 6
  %wants.any = icmp ne i32 %either, 0
  %positive.sign = select i1 %wants.plus, i32 43, i32 32
  %sign = select i1 %negative, i32 45, i32 %positive.sign
  %signed = or i1 %negative, %wants.any
  %signs = zext i1 %signed to i32
  call void @__irc_repeat(i32 %sign, i32 %signs)
  br i1 %hexadecimal, label %base, label %pad
base:
  call void @__irc_print(i32 48)
  call void @__irc_print_letter(i32 88)
  br label %pad
pad:
  %zeros = load i32, ptr @__irc_zeros
  call void @__irc_repeat(i32 48, i32 %zeros)
  ret void
}

define void @__irc_print_integer(i64 %value, i32 %base, i1 %signed) {
  %flags = load i32, ptr @__irc_flags
  %precision = load i32, ptr @__irc_precision
  %below.zero = icmp slt i64 %value, 0
  %negative = and i1 %signed, %below.zero
  %negated = sub i64 0, %value
  %magnitude = select i1 %negative, i64 %negated, i64 %value
  call void @__irc_set_digits(i64 %magnitude, i32 %base)
  %count = load i32, ptr @__irc_digit_count
  %hash = and i32 %flags, 8
  %marked.base = select i1 %signed, i32 0, i32 %base
  %alternate = icmp ne i32 %hash, 0
  %shown.base = select i1 %alternate, i32 %marked.base, i32 0
  %is.hex = icmp eq i32 %shown.base, 16
  %nonzero = icmp ne i32 %count, 0
  %prefixed = and i1 %is.hex, %nonzero
  %sign.flags = select i1 %signed, i32 %flags, i32 0
  call void @__irc_print_prefix(i1 %negative, i32 %sign.flags, i1 %prefixed)
  %is.octal = icmp eq i32 %shown.base, 8
  %leading = zext i1 %is.octal to i32
  %needed = add i32 %count, %leading
  %unstated = icmp slt i32 %precision, 0
  %least = select i1 %unstated, i32 1, i32 %precision
  %short = icmp slt i32 %needed, %least
  %digits = select i1 %short, i32 %least, i32 %needed
  call void @__irc_print_digits(i32 %digits, i32 0)
  ret void
}

@__irc_null = constant [7 x i8] c"(null)\00"

@__irc_nil = constant [6 x i8] c"(nil)\00"

; Prints one field but for its spaces. `letter` is in lower case.
define void @__irc_convert(i32 %letter, i64 %value) {
entry:
  %low = trunc i64 %value to i32
  %null = icmp eq i32 %low, 0
  switch i32 %letter, label %float [
    i32 100, label %signed
    i32 105, label %signed
    i32 117, label %unsigned
    i32 111, label %octal
    i32 120, label %hexadecimal
    i32 112, label %pointer
    i32 99, label %char
    i32 115, label %string
  ]
signed:
  call void @__irc_print_integer(i64 %value, i32 10, i1 true)
  ret void
octal:
  br label %unsigned
pointer:
  store i32 8, ptr @__irc_flags
  br i1 %null, label %nil, label %hexadecimal
nil:
  call void @__irc_print_string(ptr @__irc_nil, i32 -1)
  ret void
hexadecimal:
  br label %unsigned
unsigned:
  %base = phi i32 [ 10, %entry ], [ 8, %octal ], [ 16, %hexadecimal ]
  call void @__irc_print_integer(i64 %value, i32 %base, i1 false)
  ret void
char:
  %byte = and i32 %low, 255
  call void @__irc_print(i32 %byte)
  ret void
string:
  %address = inttoptr i32 %low to ptr
  %text = select i1 %null, ptr @__irc_null, ptr %address
  %limit = load i32, ptr @__irc_precision
  call void @__irc_print_string(ptr %text, i32 %limit)
  ret void
float:
  call void @__irc_print_float(i32 %letter, i64 %value)
  ret void
}

; Prints one field, padded to `width` with zeros if `numeric` and the flags say so, and otherwise with spaces.
define void @__irc_print_field(i32 %letter, i64 %value, i32 %width, i1 %numeric) {
entry:
  %flags = load i32, ptr @__irc_flags
  store i32 0, ptr @__irc_zeros
  %free = icmp eq i32 %width, 0
  br i1 %free, label %print, label %measure
measure:
  %before = load i32, ptr @__irc_printed
  %sink = load ptr, ptr @__irc_sink
  store ptr null, ptr @__irc_sink
  call void @__irc_convert(i32 %letter, i64 %value)
  store ptr %sink, ptr @__irc_sink
  %after = load i32, ptr @__irc_printed
  store i32 %before, ptr @__irc_printed
  %length = sub i32 %after, %before
  %missing = sub i32 %width, %length
  %left = trunc i32 %flags to i1
  br i1 %left, label %print, label %pad
pad:
  %zero.flag = icmp uge i32 %flags, 16
  %with.zeros = and i1 %zero.flag, %numeric
  %zeros = select i1 %with.zeros, i32 %missing, i32 0
  %spaces = sub i32 %missing, %zeros
  store i32 %zeros, ptr @__irc_zeros
  call void @__irc_repeat(i32 32, i32 %spaces)
  br label %print
print:
  %trailing = phi i32 [ 0, %entry ], [ %missing, %measure ], [ 0, %pad ]
  call void @__irc_convert(i32 %letter, i64 %value)
  call void @__irc_repeat(i32 32, i32 %trailing)
  ret void
}

; Prints the next argument. `bits` is the size that the length modifiers give an integer.
define void @__irc_print_argument(i32 %conversion, i32 %bits, i32 %width, ptr %arguments) {
entry:
  %case = and i32 %conversion, 32
  store i32 %case, ptr @__irc_case
  %letter = or i32 %conversion, 32
  switch i32 %letter, label %float [
    i32 100, label %signed
    i32 105, label %signed
    i32 117, label %integer
    i32 111, label %integer
    i32 120, label %integer
    i32 112, label %word
    i32 99, label %word
    i32 115, label %word
    i32 110, label %count
    i32 37, label %percent
  ]
signed:
  br label %integer
integer:
  %is.signed = phi i1 [ true, %signed ], [ false, %entry ], [ false, %entry ], [ false, %entry ]
  %precision = load i32, ptr @__irc_precision
  %unstated = icmp slt i32 %precision, 0
  %is.long = icmp eq i32 %bits, 64
  br i1 %is.long, label %long, label %short
long:
  %long.value = va_arg ptr %arguments, i64
  br label %print
short:
  %passed = va_arg ptr %arguments, i32
  %unused = sub i32 32, %bits
  %raised = shl i32 %passed, %unused
  %with.sign = ashr i32 %raised, %unused
  %with.zeros = lshr i32 %raised, %unused
  %signed.value = sext i32 %with.sign to i64
  %unsigned.value = zext i32 %with.zeros to i64
  %short.value = select i1 %is.signed, i64 %signed.value, i64 %unsigned.value
  br label %print
word:
  %plain = va_arg ptr %arguments, i32
  %word.value = zext i32 %plain to i64
  br label %print
float:
  %encoding = va_arg ptr %arguments, i64
  %magnitude = and i64 %encoding, u0x7fffffffffffffff
  %finite = icmp ult i64 %magnitude, u0x7ff0000000000000
  br label %print
print:
  %value = phi i64 [ %long.value, %long ], [ %short.value, %short ], [ %word.value, %word ], [ %encoding, %float ]
  %numeric = phi i1 [ %unstated, %long ], [ %unstated, %short ], [ false, %word ], [ %finite, %float ]
  call void @__irc_print_field(i32 %letter, i64 %value, i32 %width, i1 %numeric)
  ret void
count:
  %target = va_arg ptr %arguments, ptr
  %printed = load i32, ptr @__irc_printed
  %wide.printed = zext i32 %printed to i64
  call void @__irc_store(ptr %target, i64 %wide.printed, i32 %bits)
  ret void
percent:
  call void @__irc_print(i32 37)
  ret void
}

; Reads a width or a precision at the cursor: digits, or `*` for an argument.
define i32 @__irc_amount(ptr %cursor, ptr %arguments) {
entry:
  %starred = call i1 @__irc_accept(ptr %cursor, i32 42)
  br i1 %starred, label %passed, label %written
passed:
  %argument = va_arg ptr %arguments, i32
  ret i32 %argument
written:
  %number = call i32 @__irc_format_number(ptr %cursor)
  ret i32 %number
}

; Handles what follows a `%` at the cursor.
define void @__irc_print_directive(ptr %cursor, ptr %arguments) {
entry:
  call void @__irc_start_directive(ptr %cursor)
  br label %flag
flag:
  %flags = phi i32 [ 0, %entry ], [ %more.flags, %add ]
  %at = load ptr, ptr %cursor
  %char = load i8, ptr %at
  switch i8 %char, label %amounts [
    i8 45, label %add
    i8 43, label %plus
    i8 32, label %space
    i8 35, label %hash
    i8 48, label %zero
    i8 39, label %grouped
  ]
grouped:
  ; The C locale does not group digits.
  br label %add
plus:
  br label %add
space:
  br label %add
hash:
  br label %add
zero:
  br label %add
add:
  %bit = phi i32 [ 1, %flag ], [ 2, %plus ], [ 4, %space ], [ 8, %hash ], [ 16, %zero ], [ 0, %grouped ]
  %more.flags = or i32 %flags, %bit
  call i32 @__irc_format_char(ptr %cursor)
  br label %flag
amounts:
  %amount = call i32 @__irc_amount(ptr %cursor, ptr %arguments)
  %negative = icmp slt i32 %amount, 0
  %negated = sub i32 0, %amount
  %width = select i1 %negative, i32 %negated, i32 %amount
  %left = zext i1 %negative to i32
  %all.flags = or i32 %flags, %left
  store i32 %all.flags, ptr @__irc_flags
  store i32 -1, ptr @__irc_precision
  %dotted = call i1 @__irc_accept(ptr %cursor, i32 46)
  br i1 %dotted, label %precise, label %length
precise:
  %precision = call i32 @__irc_amount(ptr %cursor, ptr %arguments)
  store i32 %precision, ptr @__irc_precision
  br label %length
length:
  %size = call i32 @__irc_format_length(ptr %cursor)
  %conversion = call i32 @__irc_format_conversion(ptr %cursor, i32 %size, i32 112, i32 37)
  %bits = and i32 %size, -8
  call void @__irc_print_argument(i32 %conversion, i32 %bits, i32 %width, ptr %arguments)
  ret void
}

; Gives `sink` each character, and returns how many there were.
define i32 @__irc_print_all(ptr %sink, ptr %format, ptr %list) {
entry:
  %cursor = alloca ptr
  %arguments = alloca ptr
  store ptr %format, ptr %cursor
  store ptr %list, ptr %arguments
  store ptr %sink, ptr @__irc_sink
  store i32 0, ptr @__irc_printed
  br label %next
next:
  %char = call i32 @__irc_format_char(ptr %cursor)
  switch i32 %char, label %plain [ i32 0, label %done  i32 37, label %directive ]
plain:
  call void @__irc_print(i32 %char)
  br label %next
directive:
  call void @__irc_print_directive(ptr %cursor, ptr %arguments)
  br label %next
done:
  %count = load i32, ptr @__irc_printed
  ret i32 %count
}

define i32 @vprintf(ptr %format, ptr %list) {
  %count = tail call i32 @__irc_print_all(ptr @__irc_put, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @printf(ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %list = load ptr, ptr %arguments
  %count = call i32 @__irc_print_all(ptr @__irc_put, ptr %format, ptr %list)
  ret i32 %count
}

; What fprintf has gathered for standard error.
@__irc_complaint = global [128 x i8] zeroinitializer

@__irc_complaint_count = global i32 0

define void @__irc_send_complaint() {
  %count = load i32, ptr @__irc_complaint_count
  store i32 0, ptr @__irc_complaint_count
  tail call void @__irc_write(ptr @__irc_stderr, ptr @__irc_complaint, i32 %count)
  ret void
}

; A buffer that is nearly full is sent where a UTF-8 character starts.
define void @__irc_put_complaint(i32 %char) {
entry:
  %before = load i32, ptr @__irc_complaint_count
  %top = and i32 %char, 192
  %continues = icmp eq i32 %top, 128
  %limit = select i1 %continues, i32 128, i32 124
  %full = icmp uge i32 %before, %limit
  br i1 %full, label %send, label %keep
send:
  call void @__irc_send_complaint()
  br label %keep
keep:
  %count = phi i32 [ %before, %entry ], [ 0, %send ]
  %at = getelementptr i8, ptr @__irc_complaint, i32 %count
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %at
  %more = add i32 %count, 1
  store i32 %more, ptr @__irc_complaint_count
  ret void
}

define i32 @vfprintf(ptr %stream, ptr %format, ptr %list) {
  %is.error = icmp eq ptr %stream, @__irc_stderr
  %sink = select i1 %is.error, ptr @__irc_put_complaint, ptr @__irc_put
  %count = call i32 @__irc_print_all(ptr %sink, ptr %format, ptr %list)
  call void @__irc_send_complaint()
  ret i32 %count
}

define i32 @fprintf(ptr %stream, ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %list = load ptr, ptr %arguments
  %count = call i32 @vfprintf(ptr %stream, ptr %format, ptr %list)
  ret i32 %count
}

; The string that snprintf fills, and how many characters it holds.
@__irc_string = global ptr null

@__irc_string_room = global i32 0

define void @__irc_put_in_string(i32 %char) {
entry:
  %count = load i32, ptr @__irc_printed
  %room = load i32, ptr @__irc_string_room
  %fits = icmp ule i32 %count, %room
  br i1 %fits, label %keep, label %done
keep:
  %string = load ptr, ptr @__irc_string
  %index = sub i32 %count, 1
  %at = getelementptr i8, ptr %string, i32 %index
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %at
  br label %done
done:
  ret void
}

define i32 @vsnprintf(ptr %string, i32 %size, ptr %format, ptr %list) {
entry:
  %room = sub i32 %size, 1
  store ptr %string, ptr @__irc_string
  store i32 %room, ptr @__irc_string_room
  %measures = icmp eq i32 %size, 0
  %sink = select i1 %measures, ptr null, ptr @__irc_put_in_string
  %count = call i32 @__irc_print_all(ptr %sink, ptr %format, ptr %list)
  br i1 %measures, label %done, label %terminate
terminate:
  %cut = icmp ugt i32 %count, %room
  %length = select i1 %cut, i32 %room, i32 %count
  %end = getelementptr i8, ptr %string, i32 %length
  store i8 0, ptr %end
  br label %done
done:
  ret i32 %count
}

define i32 @snprintf(ptr %string, i32 %size, ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %list = load ptr, ptr %arguments
  %count = call i32 @vsnprintf(ptr %string, i32 %size, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @vsprintf(ptr %string, ptr %format, ptr %list) {
  %count = tail call i32 @vsnprintf(ptr %string, i32 -1, ptr %format, ptr %list)
  ret i32 %count
}

define i32 @sprintf(ptr %string, ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %list = load ptr, ptr %arguments
  %count = call i32 @vsnprintf(ptr %string, i32 -1, ptr %format, ptr %list)
  ret i32 %count
}

; Prints as %a does.
define void @putfloat(float %value) {
  %wide = fpext float %value to double
  %encoding = bitcast double %wide to i64
  store i32 0, ptr @__irc_flags
  store i32 -1, ptr @__irc_precision
  store i32 0, ptr @__irc_zeros
  store i32 32, ptr @__irc_case
  store ptr @__irc_put, ptr @__irc_sink
  call void @__irc_print_float(i32 97, i64 %encoding)
  ret void
}

declare void @llvm.va_start.p0(ptr)
