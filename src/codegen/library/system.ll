; Characters in and out, and the end of the program, through the system calls that SPIM and MARS share.

; The first bytes of a UTF-8 character, whose others are still to come.
@__irc_held = global [8 x i8] zeroinitializer

@__irc_held_count = global i32 0

define void @__irc_flush() {
entry:
  %count = load i32, ptr @__irc_held_count
  %empty = icmp eq i32 %count, 0
  br i1 %empty, label %done, label %write
write:
  store i32 0, ptr @__irc_held_count
  call i32 asm sideeffect "syscall", "={$2},0,{$4},{$5},{$6},~{memory}"(i32 15, i32 1, ptr @__irc_held, i32 %count)
  br label %done
done:
  ret void
}

declare i32 @llvm.ctlz.i32(i32, i1)

; In MARS, system calls 4 and 11 take each byte for a whole character, so only ASCII goes through them. Call 15 writes
; bytes, but MARS's window decodes each call's on their own, so a character is held until it is whole.
define void @__irc_put(i32 %char) {
entry:
  %count = load i32, ptr @__irc_held_count
  %high = and i32 %char, 128
  %either = or i32 %count, %high
  %plain = icmp eq i32 %either, 0
  br i1 %plain, label %print, label %hold
print:
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 11, i32 %char)
  ret void
hold:
  %at = getelementptr i8, ptr @__irc_held, i32 %count
  %byte = trunc i32 %char to i8
  store i8 %byte, ptr %at
  %more = add i32 %count, 1
  store i32 %more, ptr @__irc_held_count
  ; The ones at the top of the first byte count the character's bytes.
  %first = load i8, ptr @__irc_held
  %wide = zext i8 %first to i32
  %raised = shl i32 %wide, 24
  %inverted = xor i32 %raised, -1
  %length = call i32 @llvm.ctlz.i32(i32 %inverted, i1 false)
  %whole = icmp uge i32 %more, %length
  %broken = icmp eq i32 %high, 0
  %ready = or i1 %whole, %broken
  br i1 %ready, label %write, label %wait
write:
  tail call void @__irc_flush()
  ret void
wait:
  ret void
}

define void @putstr(ptr %text) {
entry:
  br label %scan
scan:
  %at = phi ptr [ %text, %entry ], [ %next, %scan ]
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %ascii = icmp sgt i8 %byte, 0
  br i1 %ascii, label %scan, label %choose
choose:
  %count = load i32, ptr @__irc_held_count
  %stop = sext i8 %byte to i32
  %either = or i32 %count, %stop
  %plain = icmp eq i32 %either, 0
  br i1 %plain, label %whole, label %test
whole:
  call void asm sideeffect "syscall", "{$2},{$4},~{memory}"(i32 4, ptr %text)
  ret void
test:
  %rest = phi ptr [ %text, %choose ], [ %further, %put ]
  %own = load i8, ptr %rest
  %ends = icmp eq i8 %own, 0
  br i1 %ends, label %done, label %put
put:
  %char = zext i8 %own to i32
  call void @__irc_put(i32 %char)
  %further = getelementptr i8, ptr %rest, i32 1
  br label %test
done:
  ret void
}

; Writes to standard error.
define void @__irc_complain(ptr %text, i32 %length) {
  call i32 asm sideeffect "syscall", "={$2},0,{$4},{$5},{$6},~{memory}"(i32 15, i32 2, ptr %text, i32 %length)
  ret void
}

; The first four bytes are for ungetc.
@__irc_input = global [260 x i8] zeroinitializer

; What is still unread of that buffer, or of the string that sscanf or strtol reads in its place.
@__irc_input_next = global ptr null

@__irc_input_end = global ptr null

@__irc_input_is_string = global i1 false

; The stream. Its first word is 16 once the input has ended.
@__irc_stdin = global [7 x i32] zeroinitializer

; The next character, which stays unread, or -1. Only system call 14 reports the end of the input.
define i32 @__irc_peek() {
entry:
  %next = load ptr, ptr @__irc_input_next
  %end = load ptr, ptr @__irc_input_end
  %buffered = icmp ult ptr %next, %end
  br i1 %buffered, label %found, label %empty
empty:
  %is.string = load i1, ptr @__irc_input_is_string
  br i1 %is.string, label %none, label %fill
fill:
  %start = getelementptr i8, ptr @__irc_input, i32 4
  %count = call i32 asm sideeffect "syscall", "={$2},0,{$4},{$5},{$6},~{memory}"(i32 14, i32 0, ptr %start, i32 256)
  %new.end = getelementptr i8, ptr %start, i32 %count
  store ptr %start, ptr @__irc_input_next
  store ptr %new.end, ptr @__irc_input_end
  %nothing = icmp slt i32 %count, 1
  br i1 %nothing, label %ended, label %found
found:
  %place = phi ptr [ %next, %entry ], [ %start, %fill ]
  %byte = load i8, ptr %place
  %char = zext i8 %byte to i32
  ret i32 %char
ended:
  store i32 16, ptr @__irc_stdin
  br label %none
none:
  ret i32 -1
}

define i32 @__irc_get() {
  %char = call i32 @__irc_peek()
  %at = load ptr, ptr @__irc_input_next
  %next = getelementptr i8, ptr %at, i32 1
  store ptr %next, ptr @__irc_input_next
  ret i32 %char
}

; Where standard input has got to, while a string is read.
@__irc_input_saved = global [2 x ptr] zeroinitializer

; Reads from `start` up to `end` in place of standard input, until __irc_leave_string.
define void @__irc_enter_string(ptr %start, ptr %end) {
  %old.next = load ptr, ptr @__irc_input_next
  %old.end = load ptr, ptr @__irc_input_end
  store ptr %old.next, ptr @__irc_input_saved
  store ptr %old.end, ptr getelementptr (ptr, ptr @__irc_input_saved, i32 1)
  store ptr %start, ptr @__irc_input_next
  store ptr %end, ptr @__irc_input_end
  store i1 true, ptr @__irc_input_is_string
  ret void
}

define void @__irc_leave_string() {
  %next = load ptr, ptr @__irc_input_saved
  %end = load ptr, ptr getelementptr (ptr, ptr @__irc_input_saved, i32 1)
  store ptr %next, ptr @__irc_input_next
  store ptr %end, ptr @__irc_input_end
  store i1 false, ptr @__irc_input_is_string
  ret void
}

define i32 @getchar() {
  %char = tail call i32 @__irc_get()
  ret i32 %char
}

define i32 @putchar(i32 %char) {
  %byte = and i32 %char, 255
  call void @__irc_put(i32 %byte)
  ret i32 %byte
}

define void @putch(i32 %char) {
  tail call void @__irc_put(i32 %char)
  ret void
}

define void @putint(i32 %value) {
entry:
  %count = load i32, ptr @__irc_held_count
  %clear = icmp eq i32 %count, 0
  br i1 %clear, label %print, label %flush
flush:
  call void @__irc_flush()
  br label %print
print:
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 1, i32 %value)
  ret void
}

define i32 @puts(ptr %text) {
  call void @putstr(ptr %text)
  call void @__irc_put(i32 10)
  ret i32 1
}

; SPIM has no clock.
define void @starttime() {
  ret void
}

define void @stoptime() {
  ret void
}

; In the start stub: runs the destructors and ends the program.
declare void @__irc_finish(i32) noreturn

define void @exit(i32 %status) noreturn {
  call void @__irc_finish(i32 %status)
  unreachable
}

define void @_Exit(i32 %status) noreturn {
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 17, i32 %status)
  unreachable
}

; The status is the one that a shell reports for SIGABRT.
define void @abort() noreturn {
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 17, i32 134)
  unreachable
}

@__irc_division_message = constant [24 x i8] c"error: division by zero\0A"

; The status is the one that a shell reports for SIGFPE.
define void @__irc_divide_by_zero() noreturn {
  call void @__irc_complain(ptr @__irc_division_message, i32 24)
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 17, i32 136)
  unreachable
}

@__stack_chk_guard = global i32 -16774656

define void @__stack_chk_fail() noreturn {
  call void @abort()
  unreachable
}
