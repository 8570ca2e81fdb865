; errno, and the messages of assert and perror. They do without printf, which is large.

@__irc_errno = global i32 0

define ptr @__errno_location() {
  ret ptr @__irc_errno
}

; Has room for a few words before the longest number.
@__irc_numeral_text = global [28 x i8] zeroinitializer

; A signed number in decimal, as a string that the next call overwrites.
define ptr @__irc_numeral(i32 %value) {
entry:
  %negative = icmp slt i32 %value, 0
  %negated = sub i32 0, %value
  %magnitude = select i1 %negative, i32 %negated, i32 %value
  %end = getelementptr i8, ptr @__irc_numeral_text, i32 27
  br label %digit
digit:
  %after = phi ptr [ %end, %entry ], [ %at, %digit ]
  %rest = phi i32 [ %magnitude, %entry ], [ %higher, %digit ]
  %higher = udiv i32 %rest, 10
  %lowest = urem i32 %rest, 10
  %char = add i32 %lowest, 48
  %byte = trunc i32 %char to i8
  %at = getelementptr i8, ptr %after, i32 -1
  store i8 %byte, ptr %at
  %more = icmp ne i32 %higher, 0
  br i1 %more, label %digit, label %sign
sign:
  %before = getelementptr i8, ptr %at, i32 -1
  store i8 45, ptr %before
  %start = select i1 %negative, ptr %before, ptr %at
  ret ptr %start
}

define void @__irc_complain_of(ptr %text) {
  %length = call i32 @strlen(ptr %text)
  tail call void @__irc_complain(ptr %text, i32 %length)
  ret void
}

@__irc_colon = constant [2 x i8] c": "

@__irc_assertion = constant [12 x i8] c"Assertion `\00"

@__irc_failed = constant [11 x i8] c"' failed.\0A\00"

; The message is that of glibc, for a program with no name.
define void @__assert_fail(ptr %condition, ptr %file, i32 %line, ptr %function) noreturn {
entry:
  call void @__irc_complain_of(ptr %file)
  call void @__irc_complain(ptr @__irc_colon, i32 1)
  %numeral = call ptr @__irc_numeral(i32 %line)
  call void @__irc_complain_of(ptr %numeral)
  call void @__irc_complain(ptr @__irc_colon, i32 2)
  %unnamed = icmp eq ptr %function, null
  br i1 %unnamed, label %finish, label %name
name:
  call void @__irc_complain_of(ptr %function)
  call void @__irc_complain(ptr @__irc_colon, i32 2)
  br label %finish
finish:
  call void @__irc_complain_of(ptr @__irc_assertion)
  call void @__irc_complain_of(ptr %condition)
  call void @__irc_complain_of(ptr @__irc_failed)
  call void @abort()
  unreachable
}

@__irc_success = constant [8 x i8] c"Success\00"

@__irc_enomem = constant [23 x i8] c"Cannot allocate memory\00"

@__irc_einval = constant [17 x i8] c"Invalid argument\00"

@__irc_edom = constant [33 x i8] c"Numerical argument out of domain\00"

@__irc_erange = constant [30 x i8] c"Numerical result out of range\00"

@__irc_unknown_error = constant [14 x i8] c"Unknown error "

; Knows the errors that this library gives.
define ptr @strerror(i32 %number) {
entry:
  switch i32 %number, label %unknown [
    i32 0, label %success
    i32 12, label %enomem
    i32 22, label %einval
    i32 33, label %edom
    i32 34, label %erange
  ]
success:
  ret ptr @__irc_success
enomem:
  ret ptr @__irc_enomem
einval:
  ret ptr @__irc_einval
edom:
  ret ptr @__irc_edom
erange:
  ret ptr @__irc_erange
unknown:
  %numeral = call ptr @__irc_numeral(i32 %number)
  %start = getelementptr i8, ptr %numeral, i32 -14
  call ptr @memcpy(ptr %start, ptr @__irc_unknown_error, i32 14)
  ret ptr %start
}

@__irc_newline = constant [1 x i8] c"\0A"

define void @perror(ptr %prefix) {
entry:
  %absent = icmp eq ptr %prefix, null
  br i1 %absent, label %explain, label %look
look:
  %first = load i8, ptr %prefix
  %empty = icmp eq i8 %first, 0
  br i1 %empty, label %explain, label %introduce
introduce:
  call void @__irc_complain_of(ptr %prefix)
  call void @__irc_complain(ptr @__irc_colon, i32 2)
  br label %explain
explain:
  %number = load i32, ptr @__irc_errno
  %text = call ptr @strerror(i32 %number)
  call void @__irc_complain_of(ptr %text)
  call void @__irc_complain(ptr @__irc_newline, i32 1)
  ret void
}
