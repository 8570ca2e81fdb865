; scanf and its kin, with `*`, widths and lengths, for the conversions d, i, u, o, x, c, s, [, n and %, and the float ones.

; For each character, whether a field of text may hold it.
@__irc_set = global [256 x i8] zeroinitializer

define void @__irc_mark(i32 %first, i32 %count, i1 %member) {
  %start = getelementptr i8, ptr @__irc_set, i32 %first
  %byte = zext i1 %member to i32
  call ptr @memset(ptr %start, i32 %byte, i32 %count)
  ret void
}

; Takes what follows `[`, up to its `]`, as the set.
define void @__irc_read_set(ptr %cursor) {
entry:
  %negated = call i1 @__irc_accept(ptr %cursor, i32 94)
  %member = xor i1 %negated, true
  call void @__irc_mark(i32 0, i32 256, i1 %negated)
  br label %next
next:
  %previous = phi i32 [ 0, %entry ], [ %char, %mark ]
  %char = call i32 @__irc_format_char(ptr %cursor)
  %present = icmp ne i32 %char, 0
  call void @__irc_require(i1 %present, ptr %cursor)
  %started = icmp ne i32 %previous, 0
  %bracket = icmp eq i32 %char, 93
  %closed = and i1 %started, %bracket
  br i1 %closed, label %done, label %mark
mark:
  ; A `-` between two characters in order stands for those from the first up to the second.
  %at = load ptr, ptr %cursor
  %byte = load i8, ptr %at
  %following = zext i8 %byte to i32
  %span = sub i32 %following, %previous
  %dash = icmp eq i32 %char, 45
  %ordered = icmp sge i32 %span, 0
  %open = icmp ne i32 %following, 93
  %between = and i1 %started, %open
  %joins = and i1 %dash, %ordered
  %range = and i1 %between, %joins
  %first = select i1 %range, i32 %previous, i32 %char
  %count = select i1 %range, i32 %span, i32 1
  call void @__irc_mark(i32 %first, i32 %count, i1 %member)
  br label %next
done:
  ret void
}

; Copies the field to `target`, unless that is null. `letter` is `c`, or else says what the text may hold: `s` for all
; but white space and `[` for the set. Those get a final zero.
define void @__irc_scan_text(ptr %target, i32 %letter) {
entry:
  %wanted = icmp ne ptr %target, null
  br label %test
test:
  %at = phi ptr [ %target, %entry ], [ %at, %take ], [ %next, %keep ]
  %char = call i32 @__irc_field_peek()
  %ended = icmp slt i32 %char, 0
  br i1 %ended, label %finish, label %classify
classify:
  switch i32 %letter, label %take [ i32 115, label %word  i32 91, label %set ]
word:
  %space = call i1 @__irc_is_space(i32 %char)
  br i1 %space, label %finish, label %take
set:
  %place = getelementptr i8, ptr @__irc_set, i32 %char
  %member = load i8, ptr %place
  %outside = icmp eq i8 %member, 0
  br i1 %outside, label %finish, label %take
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
  %string = icmp ne i32 %letter, 99
  %terminated = and i1 %string, %moved
  br i1 %terminated, label %terminate, label %done
terminate:
  store i8 0, ptr %at
  br label %done
done:
  ret void
}

; Stores `value`, if the field was valid and `target` is not null.
define void @__irc_assign(ptr %target, i64 %value, i32 %length) {
entry:
  %valid = load i1, ptr @__irc_field_valid
  %wanted = icmp ne ptr %target, null
  %go = and i1 %valid, %wanted
  br i1 %go, label %store, label %done
store:
  call void @__irc_store(ptr %target, i64 %value, i32 %length)
  br label %done
done:
  ret void
}

; Reads the field that the rest of a directive describes, from its width on. Says whether it is one that scanf counts.
define i1 @__irc_scan_field(ptr %cursor, ptr %target) {
entry:
  %stated = call i32 @__irc_format_number(ptr %cursor)
  %unstated = icmp eq i32 %stated, 0
  %width = select i1 %unstated, i32 -1, i32 %stated
  %length = call i32 @__irc_format_length(ptr %cursor)
  %conversion = call i32 @__irc_format_conversion(ptr %cursor, i32 %length, i32 91, i32 91)
  switch i32 %conversion, label %field [ i32 99, label %chars  i32 91, label %set  i32 110, label %count ]
chars:
  %chars.width = select i1 %unstated, i32 1, i32 %stated
  br label %unspaced
set:
  call void @__irc_read_set(ptr %cursor)
  br label %unspaced
unspaced:
  %most = phi i32 [ %chars.width, %chars ], [ %width, %set ]
  store i32 %most, ptr @__irc_field_left
  store i1 false, ptr @__irc_field_valid
  br label %text
count:
  %scanned = load i32, ptr @__irc_scanned
  %wide.scanned = zext i32 %scanned to i64
  store i1 true, ptr @__irc_field_valid
  call void @__irc_assign(ptr %target, i64 %wide.scanned, i32 %length)
  ret i1 false
field:
  call void @__irc_start_field(i32 %width)
  %letter = or i32 %conversion, 32
  switch i32 %letter, label %float [
    i32 100, label %decimal
    i32 117, label %decimal
    i32 105, label %integer
    i32 111, label %octal
    i32 120, label %hexadecimal
    i32 115, label %text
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
  call void @__irc_assign(ptr %target, i64 %number, i32 %length)
  ret i1 true
text:
  call void @__irc_scan_text(ptr %target, i32 %conversion)
  ret i1 true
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
  ret i1 true
}

define i32 @__irc_scan(ptr %format, ptr %list) {
entry:
  %arguments = alloca ptr
  store ptr %list, ptr %arguments
  %cursor = alloca ptr
  store ptr %format, ptr %cursor
  store i32 0, ptr @__irc_scanned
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
  call void @__irc_start_directive(ptr %cursor)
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
  %kept = phi i1 [ false, %conversion ], [ true, %assigned ]
  %counts = call i1 @__irc_scan_field(ptr %cursor, ptr %target)
  %both = and i1 %kept, %counts
  %gained = zext i1 %both to i32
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
  %list = load ptr, ptr %arguments
  %count = call i32 @__irc_scan(ptr %format, ptr %list)
  ret i32 %count
}

define i32 @fscanf(ptr %stream, ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %list = load ptr, ptr %arguments
  %count = call i32 @__irc_scan(ptr %format, ptr %list)
  ret i32 %count
}

define i32 @vscanf(ptr %format, ptr %list) {
  %count = tail call i32 @__irc_scan(ptr %format, ptr %list)
  ret i32 %count
}

define i32 @vfscanf(ptr %stream, ptr %format, ptr %list) {
  %count = tail call i32 @__irc_scan(ptr %format, ptr %list)
  ret i32 %count
}

define i32 @vsscanf(ptr %text, ptr %format, ptr %list) {
  %length = call i32 @strlen(ptr %text)
  %end = getelementptr i8, ptr %text, i32 %length
  call void @__irc_enter_string(ptr %text, ptr %end)
  %count = call i32 @__irc_scan(ptr %format, ptr %list)
  call void @__irc_leave_string()
  ret i32 %count
}

define i32 @sscanf(ptr %text, ptr %format, ...) {
  %arguments = alloca ptr
  call void @llvm.va_start.p0(ptr %arguments)
  %list = load ptr, ptr %arguments
  %count = call i32 @vsscanf(ptr %text, ptr %format, ptr %list)
  ret i32 %count
}
