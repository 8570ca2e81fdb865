; Characters in and out, and the end of the program, through the system calls that SPIM and MARS share.

define void @__irc_put(i32 %char) {
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 11, i32 %char)
  ret void
}

define void @__irc_put_string(ptr %text) {
  call void asm sideeffect "syscall", "{$2},{$4},~{memory}"(i32 4, ptr %text)
  ret void
}

; Writes to standard error.
define void @__irc_complain(ptr %text, i32 %length) {
  call i32 asm sideeffect "syscall", "={$2},0,{$4},{$5},{$6},~{memory}"(i32 15, i32 2, ptr %text, i32 %length)
  ret void
}

@__irc_input = global [256 x i8] zeroinitializer

@__irc_input_next = global i32 0

@__irc_input_end = global i32 0

; The next character, which stays unread, or -1. Only system call 14 reports the end of the input.
define i32 @__irc_peek() {
entry:
  %next = load i32, ptr @__irc_input_next
  %end = load i32, ptr @__irc_input_end
  %buffered = icmp slt i32 %next, %end
  br i1 %buffered, label %found, label %fill
fill:
  %count = call i32 asm sideeffect "syscall", "={$2},0,{$4},{$5},{$6},~{memory}"(i32 14, i32 0, ptr @__irc_input, i32 256)
  store i32 0, ptr @__irc_input_next
  store i32 %count, ptr @__irc_input_end
  %ended = icmp slt i32 %count, 1
  br i1 %ended, label %none, label %found
found:
  %index = phi i32 [ %next, %entry ], [ 0, %fill ]
  %place = getelementptr i8, ptr @__irc_input, i32 %index
  %byte = load i8, ptr %place
  %char = zext i8 %byte to i32
  ret i32 %char
none:
  ret i32 -1
}

define i32 @__irc_get() {
  %char = call i32 @__irc_peek()
  %index = load i32, ptr @__irc_input_next
  %next = add i32 %index, 1
  store i32 %next, ptr @__irc_input_next
  ret i32 %char
}

define i32 @getchar() {
  %char = call i32 @__irc_get()
  ret i32 %char
}

define i32 @getch() {
  %char = call i32 @__irc_get()
  ret i32 %char
}

define i32 @putchar(i32 %char) {
  %byte = and i32 %char, 255
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 11, i32 %byte)
  ret i32 %byte
}

define void @putch(i32 %char) {
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 11, i32 %char)
  ret void
}

define void @putint(i32 %value) {
  call void asm sideeffect "syscall", "{$2},{$4}"(i32 1, i32 %value)
  ret void
}

define void @putstr(ptr %text) {
  call void @__irc_put_string(ptr %text)
  ret void
}

define i32 @puts(ptr %text) {
  call void @__irc_put_string(ptr %text)
  call void @__irc_put(i32 10)
  ret i32 1
}

; glibc's header turns getchar and putchar into getc(stdin) and putc(c, stdout). No other stream can be opened.
@stdin = global ptr null

@stdout = global ptr null

define i32 @getc(ptr %stream) {
  %char = call i32 @__irc_get()
  ret i32 %char
}

define i32 @putc(i32 %char, ptr %stream) {
  %byte = and i32 %char, 255
  call void @__irc_put(i32 %byte)
  ret i32 %byte
}

; Output is not buffered.
define i32 @fflush(ptr %stream) {
  ret i32 0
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
