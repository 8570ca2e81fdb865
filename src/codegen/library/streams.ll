; The three standard streams, and the routines of stdio.h that take no format. No other stream can be opened.
;
; A stream has the start of glibc's FILE, which its inline routines read: the flags, and buffers that are always empty.

@stdin = global ptr @__irc_stdin

@stdout = global ptr @__irc_stdout

@stderr = global ptr @__irc_stderr

@__irc_stdout = global [7 x i32] zeroinitializer

@__irc_stderr = global [7 x i32] zeroinitializer

define void @__irc_write(ptr %stream, ptr %bytes, i32 %count) {
entry:
  %empty = icmp eq i32 %count, 0
  br i1 %empty, label %done, label %choose
choose:
  %is.error = icmp eq ptr %stream, @__irc_stderr
  br i1 %is.error, label %complain, label %put
complain:
  call void @__irc_complain(ptr %bytes, i32 %count)
  br label %done
put:
  %index = phi i32 [ 0, %choose ], [ %next, %put ]
  %at = getelementptr i8, ptr %bytes, i32 %index
  %byte = load i8, ptr %at
  %char = zext i8 %byte to i32
  call void @__irc_put(i32 %char)
  %next = add i32 %index, 1
  %finished = icmp eq i32 %next, %count
  br i1 %finished, label %done, label %put
done:
  ret void
}

; glibc's header turns putchar into putc(c, stdout).
define i32 @putc(i32 %char, ptr %stream) {
entry:
  %slot = alloca i8
  %result = and i32 %char, 255
  %is.error = icmp eq ptr %stream, @__irc_stderr
  br i1 %is.error, label %complain, label %put
complain:
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %slot
  call void @__irc_complain(ptr %slot, i32 1)
  ret i32 %result
put:
  call void @__irc_put(i32 %result)
  ret i32 %result
}

; What the inline putc_unlocked calls when the buffer is full.
define i32 @__overflow(ptr %stream, i32 %char) {
  %result = tail call i32 @putc(i32 %char, ptr %stream)
  ret i32 %result
}

define i32 @fputs(ptr %text, ptr %stream) {
  %length = call i32 @strlen(ptr %text)
  call void @__irc_write(ptr %stream, ptr %text, i32 %length)
  ret i32 1
}

define i32 @fwrite(ptr %items, i32 %each, i32 %count, ptr %stream) {
  %size = mul i32 %each, %count
  call void @__irc_write(ptr %stream, ptr %items, i32 %size)
  %empty = icmp eq i32 %each, 0
  %written = select i1 %empty, i32 0, i32 %count
  ret i32 %written
}

; Only part of a character is ever held back, and that cannot be shown yet.
define i32 @fflush(ptr %stream) {
  ret i32 0
}

; Output is not buffered, whatever is asked for.
define i32 @setvbuf(ptr %stream, ptr %buffer, i32 %mode, i32 %size) {
  ret i32 0
}

define void @setbuf(ptr %stream, ptr %buffer) {
  ret void
}

; glibc's header turns getchar into getc(stdin).
define i32 @getc(ptr %stream) {
  %char = tail call i32 @__irc_get()
  ret i32 %char
}

; At least four characters can be put back.
define i32 @ungetc(i32 %char, ptr %stream) {
entry:
  %next = load ptr, ptr @__irc_input_next
  %end = load ptr, ptr @__irc_input_end
  %buffered = icmp ult ptr %next, %end
  %start = getelementptr i8, ptr @__irc_input, i32 4
  %from = select i1 %buffered, ptr %next, ptr %start
  %full = icmp eq ptr %from, @__irc_input
  %is.end = icmp eq i32 %char, -1
  %refused = or i1 %full, %is.end
  br i1 %refused, label %fail, label %put
put:
  %place = getelementptr i8, ptr %from, i32 -1
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %place
  %new.end = select i1 %buffered, ptr %end, ptr %start
  store ptr %place, ptr @__irc_input_next
  store ptr %new.end, ptr @__irc_input_end
  store i32 0, ptr @__irc_stdin
  %result = and i32 %char, 255
  ret i32 %result
fail:
  ret i32 -1
}

; Reads at most `most` bytes, and none past one that equals `stop`. Returns how many.
define i32 @__irc_read(ptr %buffer, i32 %most, i32 %stop) {
entry:
  br label %test
test:
  %count = phi i32 [ 0, %entry ], [ %more, %keep ]
  %full = icmp eq i32 %count, %most
  br i1 %full, label %done, label %read
read:
  %char = call i32 @__irc_get()
  %ended = icmp slt i32 %char, 0
  br i1 %ended, label %done, label %keep
keep:
  %at = getelementptr i8, ptr %buffer, i32 %count
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %at
  %more = add i32 %count, 1
  %stops = icmp eq i32 %char, %stop
  br i1 %stops, label %done, label %test
done:
  %result = phi i32 [ %count, %test ], [ %count, %read ], [ %more, %keep ]
  ret i32 %result
}

define ptr @fgets(ptr %buffer, i32 %size, ptr %stream) {
entry:
  %has.room = icmp sgt i32 %size, 0
  br i1 %has.room, label %read, label %fail
read:
  %most = sub i32 %size, 1
  %count = call i32 @__irc_read(ptr %buffer, i32 %most, i32 10)
  %nothing = icmp eq i32 %count, 0
  %tried = icmp ne i32 %most, 0
  %ended = and i1 %nothing, %tried
  br i1 %ended, label %fail, label %finish
finish:
  %end = getelementptr i8, ptr %buffer, i32 %count
  store i8 0, ptr %end
  ret ptr %buffer
fail:
  ret ptr null
}

define i32 @fread(ptr %items, i32 %each, i32 %count, ptr %stream) {
entry:
  %empty = icmp eq i32 %each, 0
  br i1 %empty, label %none, label %read
read:
  %size = mul i32 %each, %count
  %bytes = call i32 @__irc_read(ptr %items, i32 %size, i32 -1)
  %whole = udiv i32 %bytes, %each
  ret i32 %whole
none:
  ret i32 0
}

; Reads into the heap block at `line.at`, of the size at `size.at`, and doubles that whenever it is full.
define i32 @getdelim(ptr %line.at, ptr %size.at, i32 %delimiter, ptr %stream) {
entry:
  %stop = and i32 %delimiter, 255
  br label %test
test:
  %length = phi i32 [ 0, %entry ], [ %length, %grow ], [ %longer, %partial ]
  %line = load ptr, ptr %line.at
  %stated = load i32, ptr %size.at
  %absent = icmp eq ptr %line, null
  %size = select i1 %absent, i32 0, i32 %stated
  %room = sub i32 %size, %length
  %full = icmp ult i32 %room, 2
  br i1 %full, label %grow, label %read
grow:
  %small = icmp ult i32 %size, 60
  %doubled = shl i32 %size, 1
  %new.size = select i1 %small, i32 120, i32 %doubled
  %larger = call ptr @realloc(ptr %line, i32 %new.size)
  store ptr %larger, ptr %line.at
  store i32 %new.size, ptr %size.at
  br label %test
read:
  %at = getelementptr i8, ptr %line, i32 %length
  %most = sub i32 %room, 1
  %count = call i32 @__irc_read(ptr %at, i32 %most, i32 %stop)
  %longer = add i32 %length, %count
  %end = getelementptr i8, ptr %at, i32 %count
  %filled = icmp eq i32 %count, %most
  br i1 %filled, label %partial, label %finish
partial:
  %last.at = getelementptr i8, ptr %end, i32 -1
  %last = load i8, ptr %last.at
  %last.char = zext i8 %last to i32
  %stopped = icmp eq i32 %last.char, %stop
  br i1 %stopped, label %finish, label %test
finish:
  %nothing = icmp eq i32 %longer, 0
  br i1 %nothing, label %fail, label %terminate
terminate:
  store i8 0, ptr %end
  ret i32 %longer
fail:
  ret i32 -1
}

define i32 @getline(ptr %line.at, ptr %size.at, ptr %stream) {
  %length = tail call i32 @getdelim(ptr %line.at, ptr %size.at, i32 10, ptr %stream)
  ret i32 %length
}

define i32 @feof(ptr %stream) {
  %flags = load i32, ptr %stream
  %ended = lshr i32 %flags, 4
  ret i32 %ended
}

; A read that fails counts as the end of the input.
define i32 @ferror(ptr %stream) {
  ret i32 0
}

define void @clearerr(ptr %stream) {
  store i32 0, ptr %stream
  ret void
}
