; The course library, over glibc. It names no target, so irc-llc compiles it for any.
; It calls only names that C reserves, since a program may have its own getchar, printf or clock.

@stdin = external global ptr
@stdout = external global ptr
declare i32 @__isoc99_scanf(ptr, ...)
; The argument before the format is 0 for no extra checks.
declare i32 @__printf_chk(i32, ptr, ...)
declare i32 @__dprintf_chk(i32, i32, ptr, ...)
declare i32 @_IO_getc(ptr)
declare i32 @_IO_putc(i32, ptr)
declare i32 @__gettimeofday(ptr, ptr)

@decimal = private constant [3 x i8] c"%d\00"
@hexadecimal = private constant [3 x i8] c"%a\00"
@string = private constant [3 x i8] c"%s\00"
@elapsed = private constant [14 x i8] c"Timer: %u us\0A\00"
@started = internal global i32 0

define i32 @getint() {
  %slot = alloca i32
  store i32 0, ptr %slot
  call i32 (ptr, ...) @__isoc99_scanf(ptr @decimal, ptr %slot)
  %value = load i32, ptr %slot
  ret i32 %value
}

define i32 @getch() {
  %stream = load ptr, ptr @stdin
  %char = call i32 @_IO_getc(ptr %stream)
  ret i32 %char
}

define float @getfloat() {
  %slot = alloca float
  store float 0.0, ptr %slot
  call i32 (ptr, ...) @__isoc99_scanf(ptr @hexadecimal, ptr %slot)
  %value = load float, ptr %slot
  ret float %value
}

define void @putint(i32 %value) {
  call i32 (i32, ptr, ...) @__printf_chk(i32 0, ptr @decimal, i32 %value)
  ret void
}

define void @putch(i32 %char) {
  %stream = load ptr, ptr @stdout
  call i32 @_IO_putc(i32 %char, ptr %stream)
  ret void
}

define void @putfloat(float %value) {
  %wide = fpext float %value to double
  call i32 (i32, ptr, ...) @__printf_chk(i32 0, ptr @hexadecimal, double %wide)
  ret void
}

define void @putstr(ptr %text) {
  call i32 (i32, ptr, ...) @__printf_chk(i32 0, ptr @string, ptr %text)
  ret void
}

; Each field of a timeval is as wide as a pointer on every target.
define internal i32 @microseconds() {
  %place = alloca [2 x ptr]
  call i32 @__gettimeofday(ptr %place, ptr null)
  %time = load [2 x ptr], ptr %place
  %first = extractvalue [2 x ptr] %time, 0
  %second = extractvalue [2 x ptr] %time, 1
  %seconds = ptrtoint ptr %first to i32
  %fraction = ptrtoint ptr %second to i32
  %whole = mul i32 %seconds, 1000000
  %now = add i32 %whole, %fraction
  ret i32 %now
}

define void @starttime() {
  %now = call i32 @microseconds()
  store i32 %now, ptr @started
  ret void
}

; Reports the time since starttime on standard error.
define void @stoptime() {
  %now = call i32 @microseconds()
  %start = load i32, ptr @started
  %time = sub i32 %now, %start
  call i32 (i32, i32, ptr, ...) @__dprintf_chk(i32 2, i32 0, ptr @elapsed, i32 %time)
  ret void
}
