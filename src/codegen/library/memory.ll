; The routines on blocks of memory.

; Fills by words if the start and the size allow it.
define ptr @memset(ptr %start, i32 %value, i32 %size) {
entry:
  %end = getelementptr i8, ptr %start, i32 %size
  %byte = trunc i32 %value to i8
  %low = and i32 %value, 255
  %word = mul i32 %low, 16843009
  %address = ptrtoint ptr %start to i32
  %bits = or i32 %address, %size
  %odd = and i32 %bits, 3
  %aligned = icmp eq i32 %odd, 0
  %empty = icmp eq i32 %size, 0
  br i1 %empty, label %done, label %choose
choose:
  br i1 %aligned, label %words, label %bytes
words:
  %word.at = phi ptr [ %start, %choose ], [ %word.next, %words ]
  store i32 %word, ptr %word.at
  %word.next = getelementptr i8, ptr %word.at, i32 4
  %words.done = icmp eq ptr %word.next, %end
  br i1 %words.done, label %done, label %words
bytes:
  %byte.at = phi ptr [ %start, %choose ], [ %byte.next, %bytes ]
  store i8 %byte, ptr %byte.at
  %byte.next = getelementptr i8, ptr %byte.at, i32 1
  %bytes.done = icmp eq ptr %byte.next, %end
  br i1 %bytes.done, label %done, label %bytes
done:
  ret ptr %start
}

; Copies bytes, from the end if the start of the target lies within the source.
define ptr @memmove(ptr %to, ptr %from, i32 %size) {
entry:
  %backward = icmp ugt ptr %to, %from
  %last = sub i32 %size, 1
  %first = select i1 %backward, i32 %last, i32 0
  %stop = select i1 %backward, i32 -1, i32 %size
  %step = select i1 %backward, i32 -1, i32 1
  br label %test
test:
  %index = phi i32 [ %first, %entry ], [ %next, %copy ]
  %finished = icmp eq i32 %index, %stop
  br i1 %finished, label %done, label %copy
copy:
  %source = getelementptr i8, ptr %from, i32 %index
  %target = getelementptr i8, ptr %to, i32 %index
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next = add i32 %index, %step
  br label %test
done:
  ret ptr %to
}

define ptr @memcpy(ptr %to, ptr %from, i32 %size) {
entry:
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %copy ]
  %finished = icmp eq i32 %index, %size
  br i1 %finished, label %done, label %copy
copy:
  %source = getelementptr i8, ptr %from, i32 %index
  %target = getelementptr i8, ptr %to, i32 %index
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next = add i32 %index, 1
  br label %test
done:
  ret ptr %to
}

; Compares at most `limit` bytes, and none past one that equals `stop`.
define i32 @__irc_compare(ptr %a, ptr %b, i32 %limit, i32 %stop) {
entry:
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %compare ]
  %finished = icmp eq i32 %index, %limit
  br i1 %finished, label %done, label %compare
compare:
  %a.at = getelementptr i8, ptr %a, i32 %index
  %b.at = getelementptr i8, ptr %b, i32 %index
  %a.byte = load i8, ptr %a.at
  %b.byte = load i8, ptr %b.at
  %a.char = zext i8 %a.byte to i32
  %b.char = zext i8 %b.byte to i32
  %difference = sub i32 %a.char, %b.char
  %next = add i32 %index, 1
  %differs = icmp ne i32 %difference, 0
  %stops = icmp eq i32 %a.char, %stop
  %decided = or i1 %differs, %stops
  br i1 %decided, label %done, label %test
done:
  %result = phi i32 [ 0, %test ], [ %difference, %compare ]
  ret i32 %result
}

define i32 @memcmp(ptr %a, ptr %b, i32 %size) {
  %order = call i32 @__irc_compare(ptr %a, ptr %b, i32 %size, i32 -1)
  ret i32 %order
}

define ptr @mempcpy(ptr %to, ptr %from, i32 %size) {
  call ptr @memcpy(ptr %to, ptr %from, i32 %size)
  %end = getelementptr i8, ptr %to, i32 %size
  ret ptr %end
}

define void @bzero(ptr %start, i32 %size) {
  call ptr @memset(ptr %start, i32 0, i32 %size)
  ret void
}

; Looks for `char` among `count` bytes, from `start` on in steps of `step`.
define ptr @__irc_find(ptr %start, i32 %char, i32 %count, i32 %step) {
entry:
  %wanted = trunc i32 %char to i8
  br label %test
test:
  %at = phi ptr [ %start, %entry ], [ %next, %look ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %look ]
  %finished = icmp eq i32 %left, 0
  br i1 %finished, label %none, label %look
look:
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i32 %step
  %fewer = sub i32 %left, 1
  %matches = icmp eq i8 %byte, %wanted
  br i1 %matches, label %found, label %test
found:
  ret ptr %at
none:
  ret ptr null
}

define ptr @memchr(ptr %start, i32 %char, i32 %size) {
  %found = tail call ptr @__irc_find(ptr %start, i32 %char, i32 %size, i32 1)
  ret ptr %found
}

define ptr @memrchr(ptr %start, i32 %char, i32 %size) {
  %end = getelementptr i8, ptr %start, i32 %size
  %last = getelementptr i8, ptr %end, i32 -1
  %found = tail call ptr @__irc_find(ptr %last, i32 %char, i32 %size, i32 -1)
  ret ptr %found
}

define ptr @memccpy(ptr %to, ptr %from, i32 %stop, i32 %size) {
  %found = call ptr @memchr(ptr %from, i32 %stop, i32 %size)
  %absent = icmp eq ptr %found, null
  %first = ptrtoint ptr %from to i32
  %last = ptrtoint ptr %found to i32
  %before = sub i32 %last, %first
  %through = add i32 %before, 1
  %count = select i1 %absent, i32 %size, i32 %through
  %end = call ptr @mempcpy(ptr %to, ptr %from, i32 %count)
  %result = select i1 %absent, ptr null, ptr %end
  ret ptr %result
}
