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

; Takes a length modifier, and returns the bits that it stands for. A single `l` stands for `long`.
define i32 @__irc_format_length(ptr %cursor, i32 %long) {
entry:
  br label %look
look:
  %bits = phi i32 [ 32, %entry ], [ %new.bits, %take ]
  %if.long = phi i32 [ %long, %entry ], [ 64, %take ]
  %at = load ptr, ptr %cursor
  %char = load i8, ptr %at
  %halved = lshr i32 %bits, 1
  switch i8 %char, label %done [
    i8 104, label %take
    i8 108, label %longer
    i8 106, label %longest
    i8 76, label %longest
    i8 122, label %same
    i8 116, label %same
  ]
longer:
  br label %take
longest:
  br label %take
same:
  br label %take
take:
  %new.bits = phi i32 [ %halved, %look ], [ %if.long, %longer ], [ 64, %longest ], [ 32, %same ]
  call i32 @__irc_format_char(ptr %cursor)
  br label %look
done:
  ret i32 %bits
}
