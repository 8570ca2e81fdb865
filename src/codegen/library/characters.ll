; ctype.h, in the C locale. Its macros in glibc index tables from -128 to 255, which are filled when first asked for.

; Runs of characters that are alike: the first, and the bits of their classes, as little-endian glibc numbers them.
@__irc_class_runs = constant [16 x { i8, i16 }] [
  { i8, i16 } { i8 0, i16 u0x0002 },
  { i8, i16 } { i8 9, i16 u0x2003 },
  { i8, i16 } { i8 10, i16 u0x2002 },
  { i8, i16 } { i8 14, i16 u0x0002 },
  { i8, i16 } { i8 32, i16 u0x6001 },
  { i8, i16 } { i8 33, i16 u0xc004 },
  { i8, i16 } { i8 48, i16 u0xd808 },
  { i8, i16 } { i8 58, i16 u0xc004 },
  { i8, i16 } { i8 65, i16 u0xd508 },
  { i8, i16 } { i8 71, i16 u0xc508 },
  { i8, i16 } { i8 91, i16 u0xc004 },
  { i8, i16 } { i8 97, i16 u0xd608 },
  { i8, i16 } { i8 103, i16 u0xc608 },
  { i8, i16 } { i8 123, i16 u0xc004 },
  { i8, i16 } { i8 127, i16 u0x0002 },
  { i8, i16 } { i8 128, i16 0 }
]

; Those of the `wanted` bits that `char` has.
define i32 @__irc_classes(i32 %char, i32 %wanted) {
entry:
  br label %search
search:
  %above = phi i32 [ 16, %entry ], [ %index, %search ]
  %index = sub i32 %above, 1
  %run = getelementptr { i8, i16 }, ptr @__irc_class_runs, i32 %index
  %first.byte = load i8, ptr %run
  %first = zext i8 %first.byte to i32
  %inside = icmp uge i32 %char, %first
  br i1 %inside, label %found, label %search
found:
  %bits.at = getelementptr { i8, i16 }, ptr %run, i32 0, i32 1
  %bits = load i16, ptr %bits.at
  %all = zext i16 %bits to i32
  %result = and i32 %all, %wanted
  ret i32 %result
}

define i32 @isblank(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0001)
  ret i32 %bit
}

define i32 @iscntrl(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0002)
  ret i32 %bit
}

define i32 @ispunct(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0004)
  ret i32 %bit
}

define i32 @isalnum(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0008)
  ret i32 %bit
}

define i32 @isupper(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0100)
  ret i32 %bit
}

define i32 @islower(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0200)
  ret i32 %bit
}

define i32 @isalpha(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0400)
  ret i32 %bit
}

define i32 @isdigit(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x0800)
  ret i32 %bit
}

define i32 @isxdigit(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x1000)
  ret i32 %bit
}

define i32 @isspace(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x2000)
  ret i32 %bit
}

define i32 @isprint(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x4000)
  ret i32 %bit
}

define i32 @isgraph(i32 %char) {
  %bit = tail call i32 @__irc_classes(i32 %char, i32 u0x8000)
  ret i32 %bit
}

define i32 @isascii(i32 %char) {
  %ascii = icmp ult i32 %char, 128
  %result = zext i1 %ascii to i32
  ret i32 %result
}

define i32 @toascii(i32 %char) {
  %result = and i32 %char, 127
  ret i32 %result
}

; Changes the case of the 26 letters from `first` on. As in glibc, a negative `char` but for EOF becomes its byte.
define i32 @__irc_change_case(i32 %char, i32 %first) {
  %place = sub i32 %char, %first
  %is.letter = icmp ult i32 %place, 26
  %changed = xor i32 %char, 32
  %cased = select i1 %is.letter, i32 %changed, i32 %char
  %above.least = add i32 %char, 128
  %is.signed = icmp ult i32 %above.least, 127
  %byte = and i32 %char, 255
  %result = select i1 %is.signed, i32 %byte, i32 %cased
  ret i32 %result
}

define i32 @tolower(i32 %char) {
  %lower = tail call i32 @__irc_change_case(i32 %char, i32 65)
  ret i32 %lower
}

define i32 @toupper(i32 %char) {
  %upper = tail call i32 @__irc_change_case(i32 %char, i32 97)
  ret i32 %upper
}

@__irc_class_table = global { ptr, [384 x i16] } zeroinitializer

; Each table follows the pointer to its entry 0.
define ptr @__ctype_b_loc() {
entry:
  %known = load ptr, ptr @__irc_class_table
  %middle = getelementptr { ptr, [384 x i16] }, ptr @__irc_class_table, i32 0, i32 1, i32 128
  %unfilled = icmp eq ptr %known, null
  br i1 %unfilled, label %fill, label %done
fill:
  %char = phi i32 [ 0, %entry ], [ %next, %fill ]
  %classes = call i32 @__irc_classes(i32 %char, i32 -1)
  %bits = trunc i32 %classes to i16
  %at = getelementptr i16, ptr %middle, i32 %char
  store i16 %bits, ptr %at
  %next = add i32 %char, 1
  %filled = icmp eq i32 %next, 128
  br i1 %filled, label %finish, label %fill
finish:
  store ptr %middle, ptr @__irc_class_table
  br label %done
done:
  ret ptr @__irc_class_table
}

define ptr @__irc_case_table(ptr %table, i32 %first) {
entry:
  %known = load ptr, ptr %table
  %middle = getelementptr { ptr, [384 x i32] }, ptr %table, i32 0, i32 1, i32 128
  %unfilled = icmp eq ptr %known, null
  br i1 %unfilled, label %fill, label %done
fill:
  %char = phi i32 [ -128, %entry ], [ %next, %fill ]
  %changed = call i32 @__irc_change_case(i32 %char, i32 %first)
  %at = getelementptr i32, ptr %middle, i32 %char
  store i32 %changed, ptr %at
  %next = add i32 %char, 1
  %filled = icmp eq i32 %next, 256
  br i1 %filled, label %finish, label %fill
finish:
  store ptr %middle, ptr %table
  br label %done
done:
  ret ptr %table
}

@__irc_lower_table = global { ptr, [384 x i32] } zeroinitializer

define ptr @__ctype_tolower_loc() {
  %table = tail call ptr @__irc_case_table(ptr @__irc_lower_table, i32 65)
  ret ptr %table
}

@__irc_upper_table = global { ptr, [384 x i32] } zeroinitializer

define ptr @__ctype_toupper_loc() {
  %table = tail call ptr @__irc_case_table(ptr @__irc_upper_table, i32 97)
  ret ptr %table
}
