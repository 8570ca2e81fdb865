; The routines on strings.

define i32 @strlen(ptr %text) {
entry:
  br label %scan
scan:
  %length = phi i32 [ 0, %entry ], [ %next, %scan ]
  %at = getelementptr i8, ptr %text, i32 %length
  %byte = load i8, ptr %at
  %next = add i32 %length, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %scan
done:
  ret i32 %length
}

define i32 @strnlen(ptr %text, i32 %most) {
  %end = call ptr @memchr(ptr %text, i32 0, i32 %most)
  %from = ptrtoint ptr %text to i32
  %to = ptrtoint ptr %end to i32
  %length = sub i32 %to, %from
  %longer = icmp eq ptr %end, null
  %result = select i1 %longer, i32 %most, i32 %length
  ret i32 %result
}

define i32 @strcmp(ptr %a, ptr %b) {
  %order = call i32 @__irc_compare(ptr %a, ptr %b, i32 -1, i32 0)
  ret i32 %order
}

define i32 @strncmp(ptr %a, ptr %b, i32 %most) {
  %order = tail call i32 @__irc_compare(ptr %a, ptr %b, i32 %most, i32 0)
  ret i32 %order
}

define i32 @strncasecmp(ptr %a, ptr %b, i32 %most) {
entry:
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %compare ]
  %finished = icmp eq i32 %index, %most
  br i1 %finished, label %done, label %compare
compare:
  %a.at = getelementptr i8, ptr %a, i32 %index
  %b.at = getelementptr i8, ptr %b, i32 %index
  %a.byte = load i8, ptr %a.at
  %b.byte = load i8, ptr %b.at
  %a.char = zext i8 %a.byte to i32
  %b.char = zext i8 %b.byte to i32
  %a.lower = call i32 @tolower(i32 %a.char)
  %b.lower = call i32 @tolower(i32 %b.char)
  %difference = sub i32 %a.lower, %b.lower
  %next = add i32 %index, 1
  %differs = icmp ne i32 %difference, 0
  %ends = icmp eq i32 %a.char, 0
  %decided = or i1 %differs, %ends
  br i1 %decided, label %done, label %test
done:
  %result = phi i32 [ 0, %test ], [ %difference, %compare ]
  ret i32 %result
}

define i32 @strcasecmp(ptr %a, ptr %b) {
  %order = tail call i32 @strncasecmp(ptr %a, ptr %b, i32 -1)
  ret i32 %order
}

define ptr @stpcpy(ptr %to, ptr %from) {
entry:
  br label %copy
copy:
  %target = phi ptr [ %to, %entry ], [ %next.target, %copy ]
  %source = phi ptr [ %from, %entry ], [ %next.source, %copy ]
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next.target = getelementptr i8, ptr %target, i32 1
  %next.source = getelementptr i8, ptr %source, i32 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %copy
done:
  ret ptr %target
}

define ptr @strcpy(ptr %to, ptr %from) {
  call ptr @stpcpy(ptr %to, ptr %from)
  ret ptr %to
}

define ptr @stpncpy(ptr %to, ptr %from, i32 %size) {
  %length = call i32 @strnlen(ptr %from, i32 %size)
  %end = call ptr @mempcpy(ptr %to, ptr %from, i32 %length)
  %rest = sub i32 %size, %length
  call ptr @memset(ptr %end, i32 0, i32 %rest)
  ret ptr %end
}

define ptr @strncpy(ptr %to, ptr %from, i32 %size) {
  call ptr @stpncpy(ptr %to, ptr %from, i32 %size)
  ret ptr %to
}

define ptr @strcat(ptr %to, ptr %from) {
  %length = call i32 @strlen(ptr %to)
  %end = getelementptr i8, ptr %to, i32 %length
  call ptr @stpcpy(ptr %end, ptr %from)
  ret ptr %to
}

define ptr @strncat(ptr %to, ptr %from, i32 %most) {
  %length = call i32 @strlen(ptr %to)
  %end = getelementptr i8, ptr %to, i32 %length
  %added = call i32 @strnlen(ptr %from, i32 %most)
  %new.end = call ptr @mempcpy(ptr %end, ptr %from, i32 %added)
  store i8 0, ptr %new.end
  ret ptr %to
}

; In the C locale this only copies.
define i32 @strxfrm(ptr %to, ptr %from, i32 %size) {
  call ptr @memccpy(ptr %to, ptr %from, i32 0, i32 %size)
  %length = tail call i32 @strlen(ptr %from)
  ret i32 %length
}

define ptr @strndup(ptr %text, i32 %most) {
  %length = call i32 @strnlen(ptr %text, i32 %most)
  %size = add i32 %length, 1
  %copy = call ptr @malloc(i32 %size)
  %end = call ptr @mempcpy(ptr %copy, ptr %text, i32 %length)
  store i8 0, ptr %end
  ret ptr %copy
}

define ptr @strdup(ptr %text) {
  %copy = tail call ptr @strndup(ptr %text, i32 -1)
  ret ptr %copy
}

define ptr @strchr(ptr %text, i32 %char) {
entry:
  %wanted = trunc i32 %char to i8
  br label %look
look:
  %at = phi ptr [ %text, %entry ], [ %next, %other ]
  %byte = load i8, ptr %at
  %matches = icmp eq i8 %byte, %wanted
  br i1 %matches, label %found, label %other
other:
  %next = getelementptr i8, ptr %at, i32 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %none, label %look
found:
  ret ptr %at
none:
  ret ptr null
}

define ptr @strrchr(ptr %text, i32 %char) {
  %length = call i32 @strlen(ptr %text)
  %size = add i32 %length, 1
  %found = tail call ptr @memrchr(ptr %text, i32 %char, i32 %size)
  ret ptr %found
}

define ptr @strstr(ptr %text, ptr %part) {
entry:
  %length = call i32 @strlen(ptr %part)
  br label %look
look:
  %at = phi ptr [ %text, %entry ], [ %next, %other ]
  %order = call i32 @__irc_compare(ptr %at, ptr %part, i32 %length, i32 0)
  %matches = icmp eq i32 %order, 0
  br i1 %matches, label %found, label %other
other:
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %none, label %look
found:
  ret ptr %at
none:
  ret ptr null
}

; How many characters at the start of `text` are in `set`, if `members`, or else are not in it.
define i32 @__irc_span(ptr %text, ptr %set, i1 %members) {
entry:
  br label %test
test:
  %length = phi i32 [ 0, %entry ], [ %next, %look ]
  %at = getelementptr i8, ptr %text, i32 %length
  %byte = load i8, ptr %at
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %look
look:
  %char = zext i8 %byte to i32
  %found = call ptr @strchr(ptr %set, i32 %char)
  %member = icmp ne ptr %found, null
  %next = add i32 %length, 1
  %goes.on = icmp eq i1 %member, %members
  br i1 %goes.on, label %test, label %done
done:
  ret i32 %length
}

define i32 @strspn(ptr %text, ptr %set) {
  %length = tail call i32 @__irc_span(ptr %text, ptr %set, i1 true)
  ret i32 %length
}

define i32 @strcspn(ptr %text, ptr %set) {
  %length = tail call i32 @__irc_span(ptr %text, ptr %set, i1 false)
  ret i32 %length
}

define ptr @strpbrk(ptr %text, ptr %set) {
  %length = call i32 @__irc_span(ptr %text, ptr %set, i1 false)
  %at = getelementptr i8, ptr %text, i32 %length
  %byte = load i8, ptr %at
  %ends = icmp eq i8 %byte, 0
  %found = select i1 %ends, ptr null, ptr %at
  ret ptr %found
}

define ptr @strsep(ptr %rest.at, ptr %separators) {
entry:
  %text = load ptr, ptr %rest.at
  %finished = icmp eq ptr %text, null
  br i1 %finished, label %done, label %search
search:
  %end = call ptr @strpbrk(ptr %text, ptr %separators)
  store ptr null, ptr %rest.at
  %last = icmp eq ptr %end, null
  br i1 %last, label %done, label %cut
cut:
  store i8 0, ptr %end
  %rest = getelementptr i8, ptr %end, i32 1
  store ptr %rest, ptr %rest.at
  br label %done
done:
  ret ptr %text
}

define ptr @strtok_r(ptr %given, ptr %separators, ptr %rest.at) {
entry:
  %goes.on = icmp eq ptr %given, null
  br i1 %goes.on, label %resume, label %skip
resume:
  %saved = load ptr, ptr %rest.at
  br label %skip
skip:
  %text = phi ptr [ %given, %entry ], [ %saved, %resume ]
  %skipped = call i32 @__irc_span(ptr %text, ptr %separators, i1 true)
  %start = getelementptr i8, ptr %text, i32 %skipped
  %length = call i32 @__irc_span(ptr %start, ptr %separators, i1 false)
  %end = getelementptr i8, ptr %start, i32 %length
  %separator = load i8, ptr %end
  store ptr %end, ptr %rest.at
  %last = icmp eq i8 %separator, 0
  br i1 %last, label %done, label %cut
cut:
  store i8 0, ptr %end
  %rest = getelementptr i8, ptr %end, i32 1
  store ptr %rest, ptr %rest.at
  br label %done
done:
  %empty = icmp eq i32 %length, 0
  %token = select i1 %empty, ptr null, ptr %start
  ret ptr %token
}

@__irc_token_rest = global ptr null

define ptr @strtok(ptr %text, ptr %separators) {
  %token = tail call ptr @strtok_r(ptr %text, ptr %separators, ptr @__irc_token_rest)
  ret ptr %token
}
