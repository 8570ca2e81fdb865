; Reading the format strings of printf and scanf. A cursor is the address of a pointer into one.

; Takes the next character. The cursor never passes the final zero.
define i32 @__irc_format_char(ptr %cursor) {
  %at = load ptr, ptr %cursor
  %byte = load i8, ptr %at
  %char = zext i8 %byte to i32
  %more = icmp ne i32 %char, 0
  %step = zext i1 %more to i32
  %next = getelementptr i8, ptr %at, i32 %step
  store ptr %next, ptr %cursor
  ret i32 %char
}

; Takes the next character if it is `wanted`.
define i1 @__irc_accept(ptr %cursor, i32 %wanted) {
  %at = load ptr, ptr %cursor
  %byte = load i8, ptr %at
  %char = zext i8 %byte to i32
  %found = icmp eq i32 %char, %wanted
  %step = zext i1 %found to i32
  %next = getelementptr i8, ptr %at, i32 %step
  store ptr %next, ptr %cursor
  ret i1 %found
}

; Takes any digits, and returns their value.
define i32 @__irc_format_number(ptr %cursor) {
entry:
  %start = load ptr, ptr %cursor
  br label %digit
digit:
  %at = phi ptr [ %start, %entry ], [ %next, %digit ]
  %number = phi i32 [ 0, %entry ], [ %longer, %digit ]
  %byte = load i8, ptr %at
  %char = zext i8 %byte to i32
  %value = sub i32 %char, 48
  %tens = mul i32 %number, 10
  %longer = add i32 %tens, %value
  %next = getelementptr i8, ptr %at, i32 1
  %is.digit = icmp ult i32 %value, 10
  br i1 %is.digit, label %digit, label %done
done:
  store ptr %at, ptr %cursor
  ret i32 %number
}

; Takes a length modifier, and returns the bits of the integer that it stands for. A single `l` gives 33: it is 32 bits
; of integer, but more than a plain float or character.
define i32 @__irc_format_length(ptr %cursor) {
entry:
  %start = load ptr, ptr %cursor
  %char = call i32 @__irc_format_char(ptr %cursor)
  switch i32 %char, label %none [
    i32 104, label %short
    i32 108, label %long
    i32 106, label %longest
    i32 76, label %longest
    i32 122, label %same
    i32 116, label %same
  ]
short:
  %shorter = call i1 @__irc_accept(ptr %cursor, i32 104)
  %short.bits = select i1 %shorter, i32 8, i32 16
  ret i32 %short.bits
long:
  %longer = call i1 @__irc_accept(ptr %cursor, i32 108)
  %long.bits = select i1 %longer, i32 64, i32 33
  ret i32 %long.bits
longest:
  ret i32 64
none:
  store ptr %start, ptr %cursor
  br label %same
same:
  ret i32 32
}

; The `%` of the directive that is being followed.
@__irc_directive = global ptr null

; Notes that the cursor has just passed a `%`.
define void @__irc_start_directive(ptr %cursor) {
  %at = load ptr, ptr %cursor
  %percent = getelementptr i8, ptr %at, i32 -1
  store ptr %percent, ptr @__irc_directive
  ret void
}

@__irc_unknown_format = constant [49 x i8] c"error: irc's library cannot follow the format: \0A\00"

; Ends the program unless the directive, as far as the cursor, is `known`. formats.rs must know the same ones.
define void @__irc_require(i1 %known, ptr %cursor) {
entry:
  br i1 %known, label %done, label %stop
stop:
  %start = load ptr, ptr @__irc_directive
  %end = load ptr, ptr %cursor
  %from = ptrtoint ptr %start to i32
  %to = ptrtoint ptr %end to i32
  %length = sub i32 %to, %from
  call void @__irc_complain(ptr @__irc_unknown_format, i32 47)
  call void @__irc_complain(ptr %start, i32 %length)
  call void @__irc_complain(ptr getelementptr (i8, ptr @__irc_unknown_format, i32 47), i32 1)
  call void @abort()
  unreachable
done:
  ret void
}

; Takes a conversion's letter, and ends the program if it is unknown or does not go with `length`. `other` and `another`
; are letters that the caller knows, beside those that printf and scanf share.
define i32 @__irc_format_conversion(ptr %cursor, i32 %length, i32 %other, i32 %another) {
entry:
  %letter = call i32 @__irc_format_char(ptr %cursor)
  %plain = icmp eq i32 %length, 32
  switch i32 %letter, label %unshared [
    i32 100, label %done  i32 105, label %done  i32 111, label %done  i32 117, label %done
    i32 120, label %done  i32 88, label %done  i32 110, label %done
    i32 97, label %float  i32 101, label %float  i32 102, label %float  i32 103, label %float
    i32 65, label %float  i32 69, label %float  i32 70, label %float  i32 71, label %float
    i32 99, label %check  i32 115, label %check
  ]
float:
  %long.enough = icmp uge i32 %length, 32
  br label %check
unshared:
  %is.other = icmp eq i32 %letter, %other
  %is.another = icmp eq i32 %letter, %another
  %either = or i1 %is.other, %is.another
  %own = and i1 %either, %plain
  br label %check
check:
  %known = phi i1 [ %plain, %entry ], [ %plain, %entry ], [ %long.enough, %float ], [ %own, %unshared ]
  call void @__irc_require(i1 %known, ptr %cursor)
  br label %done
done:
  ret i32 %letter
}

; Stores as much of `value` as `length` says. The simulators are little-endian.
define void @__irc_store(ptr %target, i64 %value, i32 %length) {
entry:
  br label %store
store:
  %at = phi ptr [ %target, %entry ], [ %next, %store ]
  %rest = phi i64 [ %value, %entry ], [ %higher, %store ]
  %left = phi i32 [ %length, %entry ], [ %fewer, %store ]
  %byte = trunc i64 %rest to i8
  store i8 %byte, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %higher = lshr i64 %rest, 8
  %fewer = sub i32 %left, 8
  %more = icmp sge i32 %fewer, 8
  br i1 %more, label %store, label %done
done:
  ret void
}
