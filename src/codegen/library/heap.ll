; The heap.
;
; A block starts with two words: the size of the block before it if that is free, or else 0; and its own size, which
; counts those words, plus 1 if it is in use. A free block has two more: the next free block, and the address of the
; pointer to itself. No two free blocks are neighbours, and a block in use that has only its header ends the heap.

@__irc_free_blocks = global ptr null

; That last block, once there is one.
@__irc_heap_end = global ptr null

; Takes a block out of the list of free ones.
define void @__irc_unlink(ptr %block) {
entry:
  %next.at = getelementptr i8, ptr %block, i32 8
  %link.at = getelementptr i8, ptr %block, i32 12
  %next = load ptr, ptr %next.at
  %link = load ptr, ptr %link.at
  store ptr %next, ptr %link
  %last = icmp eq ptr %next, null
  br i1 %last, label %done, label %mend
mend:
  %back = getelementptr i8, ptr %next, i32 12
  store ptr %link, ptr %back
  br label %done
done:
  ret void
}

; Makes a block free, and joins it with its free neighbours.
define void @__irc_release(ptr %block, i32 %size) {
entry:
  %after = getelementptr i8, ptr %block, i32 %size
  %after.size.at = getelementptr i8, ptr %after, i32 4
  %after.size = load i32, ptr %after.size.at
  %after.used = trunc i32 %after.size to i1
  br i1 %after.used, label %backward, label %join.after
join.after:
  call void @__irc_unlink(ptr %after)
  %further = getelementptr i8, ptr %after, i32 %after.size
  br label %backward
backward:
  %end = phi ptr [ %after, %entry ], [ %further, %join.after ]
  %before.size = load i32, ptr %block
  %back = sub i32 0, %before.size
  %start = getelementptr i8, ptr %block, i32 %back
  %before.used = icmp eq i32 %before.size, 0
  br i1 %before.used, label %list, label %join.before
join.before:
  call void @__irc_unlink(ptr %start)
  br label %list
list:
  %from = ptrtoint ptr %start to i32
  %to = ptrtoint ptr %end to i32
  %whole = sub i32 %to, %from
  %size.at = getelementptr i8, ptr %start, i32 4
  %next.at = getelementptr i8, ptr %start, i32 8
  %link.at = getelementptr i8, ptr %start, i32 12
  %first = load ptr, ptr @__irc_free_blocks
  store i32 %whole, ptr %size.at
  store i32 %whole, ptr %end
  store ptr %first, ptr %next.at
  store ptr @__irc_free_blocks, ptr %link.at
  store ptr %start, ptr @__irc_free_blocks
  %only = icmp eq ptr %first, null
  br i1 %only, label %done, label %mend
mend:
  %first.link.at = getelementptr i8, ptr %first, i32 12
  store ptr %next.at, ptr %first.link.at
  br label %done
done:
  ret void
}

; Puts `size` of the `room` bytes at `block`, which are in no list, in use, and frees the rest if that can be a block.
define void @__irc_claim(ptr %block, i32 %room, i32 %size) {
entry:
  %left = sub i32 %room, %size
  %splits = icmp uge i32 %left, 16
  %kept = select i1 %splits, i32 %size, i32 %room
  %used = or i32 %kept, 1
  %size.at = getelementptr i8, ptr %block, i32 4
  store i32 %used, ptr %size.at
  %rest = getelementptr i8, ptr %block, i32 %kept
  store i32 0, ptr %rest
  br i1 %splits, label %split, label %done
split:
  tail call void @__irc_release(ptr %rest, i32 %left)
  ret void
done:
  ret void
}

; Adds at least `wanted` free bytes at the end of the heap. If the program has made system call 9 itself, they do not
; follow the old end, and need an end of their own.
define void @__irc_grow_heap(i32 %wanted) {
entry:
  %tiny = icmp ult i32 %wanted, 16
  %size = select i1 %tiny, i32 16, i32 %wanted
  %fresh = call ptr asm sideeffect "syscall", "={$2},0,{$4},~{memory}"(i32 9, i32 %size)
  %old.end = load ptr, ptr @__irc_heap_end
  %expected = getelementptr i8, ptr %old.end, i32 8
  %follows = icmp eq ptr %fresh, %expected
  br i1 %follows, label %finish, label %apart
apart:
  %address = ptrtoint ptr %fresh to i32
  %padding = and i32 %address, 4
  %extra = add i32 %padding, 8
  call ptr asm sideeffect "syscall", "={$2},0,{$4},~{memory}"(i32 9, i32 %extra)
  %aligned = getelementptr i8, ptr %fresh, i32 %padding
  store i32 0, ptr %aligned
  br label %finish
finish:
  %block = phi ptr [ %old.end, %entry ], [ %aligned, %apart ]
  %end = getelementptr i8, ptr %block, i32 %size
  %end.size.at = getelementptr i8, ptr %end, i32 4
  store i32 1, ptr %end.size.at
  store ptr %end, ptr @__irc_heap_end
  tail call void @__irc_release(ptr %block, i32 %size)
  ret void
}

; The size of the block that holds `wanted` bytes. For more than any simulator has, it is 0 and errno is ENOMEM.
define i32 @__irc_block_size(i32 %wanted) {
entry:
  %absurd = icmp ugt i32 %wanted, 1073741824
  br i1 %absurd, label %fail, label %round
round:
  %empty = icmp eq i32 %wanted, 0
  %least = zext i1 %empty to i32
  %some = or i32 %wanted, %least
  %padded = add i32 %some, 15
  %size = and i32 %padded, -8
  ret i32 %size
fail:
  store i32 12, ptr @__irc_errno
  ret i32 0
}

; Takes the first free block that is large enough. If there is none, the one at the end grows.
define ptr @malloc(i32 %wanted) {
entry:
  %size = call i32 @__irc_block_size(i32 %wanted)
  %absurd = icmp eq i32 %size, 0
  br i1 %absurd, label %fail, label %search
search:
  %link = phi ptr [ @__irc_free_blocks, %entry ], [ %memory, %measure ], [ @__irc_free_blocks, %grow ]
  %block = load ptr, ptr %link
  %exhausted = icmp eq ptr %block, null
  br i1 %exhausted, label %none, label %measure
measure:
  %size.at = getelementptr i8, ptr %block, i32 4
  %memory = getelementptr i8, ptr %block, i32 8
  %room = load i32, ptr %size.at
  %fits = icmp uge i32 %room, %size
  br i1 %fits, label %take, label %search
take:
  call void @__irc_unlink(ptr %block)
  call void @__irc_claim(ptr %block, i32 %room, i32 %size)
  ret ptr %memory
none:
  %end = load ptr, ptr @__irc_heap_end
  %first = icmp eq ptr %end, null
  br i1 %first, label %grow, label %extend
extend:
  %spare = load i32, ptr %end
  %lacking = sub i32 %size, %spare
  br label %grow
grow:
  %more = phi i32 [ %size, %none ], [ %lacking, %extend ]
  call void @__irc_grow_heap(i32 %more)
  br label %search
fail:
  ret ptr null
}

define void @free(ptr %memory) {
entry:
  %null = icmp eq ptr %memory, null
  br i1 %null, label %done, label %release
release:
  %block = getelementptr i8, ptr %memory, i32 -8
  %size.at = getelementptr i8, ptr %memory, i32 -4
  %used = load i32, ptr %size.at
  %size = sub i32 %used, 1
  tail call void @__irc_release(ptr %block, i32 %size)
  ret void
done:
  ret void
}

; The block stays where it is if what follows it is free, or is the end of the heap.
define ptr @realloc(ptr %memory, i32 %wanted) {
entry:
  %null = icmp eq ptr %memory, null
  br i1 %null, label %first, label %existing
first:
  %fresh = tail call ptr @malloc(i32 %wanted)
  ret ptr %fresh
existing:
  %empty = icmp eq i32 %wanted, 0
  br i1 %empty, label %release, label %check
check:
  %block = getelementptr i8, ptr %memory, i32 -8
  %size.at = getelementptr i8, ptr %memory, i32 -4
  %used = load i32, ptr %size.at
  %own = sub i32 %used, 1
  %after = getelementptr i8, ptr %block, i32 %own
  %after.size.at = getelementptr i8, ptr %after, i32 4
  %size = call i32 @__irc_block_size(i32 %wanted)
  %absurd = icmp eq i32 %size, 0
  br i1 %absurd, label %fail, label %measure
measure:
  %after.size = load i32, ptr %after.size.at
  %after.used = trunc i32 %after.size to i1
  %spare = select i1 %after.used, i32 0, i32 %after.size
  %room = add i32 %own, %spare
  %fits = icmp uge i32 %room, %size
  br i1 %fits, label %stay, label %short
stay:
  br i1 %after.used, label %claim, label %absorb
absorb:
  call void @__irc_unlink(ptr %after)
  br label %claim
claim:
  call void @__irc_claim(ptr %block, i32 %room, i32 %size)
  ret ptr %memory
short:
  %limit = getelementptr i8, ptr %block, i32 %room
  %end = load ptr, ptr @__irc_heap_end
  %last = icmp eq ptr %limit, %end
  br i1 %last, label %grow, label %move
grow:
  %lacking = sub i32 %size, %room
  call void @__irc_grow_heap(i32 %lacking)
  br label %measure
move:
  %moved = call ptr @malloc(i32 %wanted)
  %contents = sub i32 %own, 8
  call ptr @memcpy(ptr %moved, ptr %memory, i32 %contents)
  br label %release
release:
  %result = phi ptr [ null, %existing ], [ %moved, %move ]
  call void @free(ptr %memory)
  ret ptr %result
fail:
  ret ptr null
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
