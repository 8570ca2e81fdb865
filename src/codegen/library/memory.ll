; The heap, and the routines on blocks of memory and on strings.

; The first free block. A block has a header of two words: its size without the header, and the next free block.
@__irc_free_blocks = global ptr null

; Takes the end of the first free block that is large enough, or else grows the heap.
define ptr @malloc(i32 %wanted) {
entry:
  %padded = add i32 %wanted, 7
  %size = and i32 %padded, -8
  %whole = add i32 %size, 8
  %absurd = icmp ugt i32 %wanted, 1073741824
  br i1 %absurd, label %fail, label %search
search:
  %link = phi ptr [ @__irc_free_blocks, %entry ], [ %next.link, %measure ]
  %block = load ptr, ptr %link
  %exhausted = icmp eq ptr %block, null
  br i1 %exhausted, label %grow, label %measure
measure:
  %room = load i32, ptr %block
  %next.link = getelementptr i8, ptr %block, i32 4
  %fits = icmp uge i32 %room, %size
  br i1 %fits, label %take, label %search
take:
  %left = sub i32 %room, %whole
  %worth.keeping = icmp sgt i32 %left, 0
  br i1 %worth.keeping, label %split, label %unlink
split:
  store i32 %left, ptr %block
  %start = sub i32 %room, %size
  %tail = getelementptr i8, ptr %block, i32 %start
  br label %done
unlink:
  %next = load ptr, ptr %next.link
  store ptr %next, ptr %link
  br label %done
grow:
  %fresh = call ptr asm sideeffect "syscall", "={$2},0,{$4},~{memory}"(i32 9, i32 %whole)
  br label %done
done:
  %header = phi ptr [ %tail, %split ], [ %block, %unlink ], [ %fresh, %grow ]
  %granted = phi i32 [ %size, %split ], [ %room, %unlink ], [ %size, %grow ]
  store i32 %granted, ptr %header
  %memory = getelementptr i8, ptr %header, i32 8
  ret ptr %memory
fail:
  ret ptr null
}

define void @free(ptr %memory) {
entry:
  %null = icmp eq ptr %memory, null
  br i1 %null, label %done, label %release
release:
  %header = getelementptr i8, ptr %memory, i32 -8
  %link = getelementptr i8, ptr %memory, i32 -4
  %first = load ptr, ptr @__irc_free_blocks
  store ptr %first, ptr %link
  store ptr %header, ptr @__irc_free_blocks
  br label %done
done:
  ret void
}

define ptr @calloc(i32 %count, i32 %each) {
entry:
  %wide.count = zext i32 %count to i64
  %wide.each = zext i32 %each to i64
  %product = mul i64 %wide.count, %wide.each
  %low = trunc i64 %product to i32
  %overflows = icmp ugt i64 %product, 4294967295
  %size = select i1 %overflows, i32 -1, i32 %low
  %memory = call ptr @malloc(i32 %size)
  %failed = icmp eq ptr %memory, null
  br i1 %failed, label %done, label %clear
clear:
  call ptr @memset(ptr %memory, i32 0, i32 %size)
  br label %done
done:
  ret ptr %memory
}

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

define i32 @strcmp(ptr %a, ptr %b) {
  %order = call i32 @__irc_compare(ptr %a, ptr %b, i32 -1, i32 0)
  ret i32 %order
}

; Optimisers turn some calls of strcmp into these two.
define i32 @memcmp(ptr %a, ptr %b, i32 %size) {
  %order = call i32 @__irc_compare(ptr %a, ptr %b, i32 %size, i32 -1)
  ret i32 %order
}

define i32 @bcmp(ptr %a, ptr %b, i32 %size) {
  %order = call i32 @__irc_compare(ptr %a, ptr %b, i32 %size, i32 -1)
  ret i32 %order
}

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
