; scanf, with `*`, widths and lengths, for the conversions d, i, u, o, x, c, s and %, and the float ones.

; Copies the field to `target`, unless that is null. A `word` ends at white space, and gets a final zero.
define void @__irc_scan_text(ptr %target, i1 %word) {
entry:
  %wanted = icmp ne ptr %target, null
  br label %test
test:
  %at = phi ptr [ %target, %entry ], [ %at, %take ], [ %next, %keep ]
  %char = call i32 @__irc_field_peek()
  %ended = icmp slt i32 %char, 0
  %space = call i1 @__irc_is_space(i32 %char)
  %word.ended = and i1 %word, %space
  %stop = or i1 %ended, %word.ended
  br i1 %stop, label %finish, label %take
take:
  call i32 @__irc_field_get()
  store i1 true, ptr @__irc_field_valid
  br i1 %wanted, label %keep, label %test
keep:
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  br label %test
finish:
  %moved = icmp ne ptr %at, %target
  %terminated = and i1 %word, %moved
  br i1 %terminated, label %terminate, label %done
terminate:
  store i8 0, ptr %at
  br label %done
done:
  ret void
}

; Stores the low `bits` of `value`, if the field was valid and `target` is not null. The simulators are little-endian.
define void @__irc_assign(ptr %target, i64 %value, i32 %bits) {
entry:
  %valid = load i1, ptr @__irc_field_valid
  %wanted = icmp ne ptr %target, null
  %go = and i1 %valid, %wanted
  br i1 %go, label %store, label %done
store:
  %at = phi ptr [ %target, %entry ], [ %next, %store ]
  %rest = phi i64 [ %value, %entry ], [ %higher, %store ]
  %left = phi i32 [ %bits, %entry ], [ %fewer, %store ]
  %byte = trunc i64 %rest to i8
  store i8 %byte, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %higher = lshr i64 %rest, 8
  %fewer = sub i32 %left, 8
  %more = icmp sgt i32 %fewer, 0
  br i1 %more, label %store, label %done
done:
  ret void
}

; Reads the field that the rest of a directive describes, from its width on.
define void @__irc_scan_field(ptr %cursor, ptr %target) {
entry:
  %stated = call i32 @__irc_format_number(ptr %cursor)
  %unstated = icmp eq i32 %stated, 0
  %length = call i32 @__irc_format_length(ptr %cursor, i32 33)
  %conversion = call i32 @__irc_format_char(ptr %cursor)
  %letter = or i32 %conversion, 32
  %is.char = icmp eq i32 %letter, 99
  br i1 %is.char, label %chars, label %field
chars:
  %count = select i1 %unstated, i32 1, i32 %stated
  store i32 %count, ptr @__irc_field_left
  store i1 false, ptr @__irc_field_valid
  call void @__irc_scan_text(ptr %target, i1 false)
  ret void
field:
  %width = select i1 %unstated, i32 -1, i32 %stated
  call void @__irc_start_field(i32 %width)
  switch i32 %letter, label %unknown [
    i32 100, label %decimal
    i32 117, label %decimal
    i32 105, label %integer
    i32 111, label %octal
    i32 120, label %hexadecimal
    i32 115, label %word
    i32 97, label %float
    i32 101, label %float
    i32 102, label %float
    i32 103, label %float
  ]
decimal:
  br label %integer
octal:
  br label %integer
hexadecimal:
  br label %integer
integer:
  %base = phi i32 [ 0, %field ], [ 10, %decimal ], [ 8, %octal ], [ 16, %hexadecimal ]
  %number = call i64 @__irc_scan_integer(i32 %base)
  ; The 33 that stands for `l` is 32 bits of integer, and more than the 32 of a float.
  %bits = and i32 %length, -8
  call void @__irc_assign(ptr %target, i64 %number, i32 %bits)
  ret void
word:
  call void @__irc_scan_text(ptr %target, i1 true)
  ret void
float:
  %single = icmp eq i32 %length, 32
  %double = call double @__irc_scan_float(i1 %single)
  %narrow = fptrunc double %double to float
  %narrow.bits = bitcast float %narrow to i32
  %single.bits = zext i32 %narrow.bits to i64
  %double.bits = bitcast double %double to i64
  %encoding = select i1 %single, i64 %single.bits, i64 %double.bits
  %size = select i1 %single, i32 32, i32 64
  call void @__irc_assign(ptr %target, i64 %encoding, i32 %size)
  ret void
unknown:
  ret void
}

define i32 @__irc_scan(ptr %format, ptr %arguments) {
entry:
  %cursor = alloca ptr
  store ptr %format, ptr %cursor
  br label %next
next:
  %count = phi i32 [ 0, %entry ], [ %count, %spaces ], [ %count, %literal ], [ %new.count, %field ]
  %char = call i32 @__irc_format_char(ptr %cursor)
  switch i32 %char, label %plain [ i32 0, label %done  i32 37, label %directive ]
plain:
  %space = call i1 @__irc_is_space(i32 %char)
  br i1 %space, label %spaces, label %literal
spaces:
  call void @__irc_start_field(i32 0)
  br label %next
percent:
  call void @__irc_start_field(i32 0)
  br label %literal
literal:
  store i32 1, ptr @__irc_field_left
  %matched = call i1 @__irc_field_accept(i32 %char, i32 0)
  br i1 %matched, label %next, label %failed
directive:
  %doubled = call i1 @__irc_accept(ptr %cursor, i32 37)
  br i1 %doubled, label %percent, label %conversion
conversion:
  %skipped = call i1 @__irc_accept(ptr %cursor, i32 42)
  br i1 %skipped, label %field, label %assigned
assigned:
  %argument = va_arg ptr %arguments, ptr
  br label %field
field:
  %target = phi ptr [ null, %conversion ], [ %argument, %assigned ]
  %gained = phi i32 [ 0, %conversion ], [ 1, %assigned ]
  call void @__irc_scan_field(ptr %cursor, ptr %target)
  %new.count = add i32 %count, %gained
  %valid = load i1, ptr @__irc_field_valid
  br i1 %valid, label %next, label %failed
failed:
  %upcoming = call i32 @__irc_peek()
  %ended = icmp slt i32 %upcoming, 0
  %nothing = icmp eq i32 %count, 0
  %eof = and i1 %ended, %nothing
  %result = select i1 %eof, i32 -1, i32 %count
  ret i32 %result
done:
  ret i32 %count
}

define i32 @scanf(ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %count = call i32 @__irc_scan(ptr %format, ptr %arguments)
  ret i32 %count
}

; glibc's header renames scanf to one of these two.
define i32 @__isoc99_scanf(ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %count = call i32 @__irc_scan(ptr %format, ptr %arguments)
  ret i32 %count
}

define i32 @__isoc23_scanf(ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %count = call i32 @__irc_scan(ptr %format, ptr %arguments)
  ret i32 %count
}
