; The course library, over the C library. It names no target, so irc-llc compiles it for any.

declare i32 @scanf(ptr, ...)
declare i32 @printf(ptr, ...)
declare i32 @dprintf(i32, ptr, ...)
declare i32 @getchar()
declare i32 @putchar(i32)
; A clock_t is as wide as a pointer on every target.
declare ptr @clock()

@decimal = private constant [3 x i8] c"%d\00"
@hexadecimal = private constant [3 x i8] c"%a\00"
@string = private constant [3 x i8] c"%s\00"
@elapsed = private constant [14 x i8] c"Timer: %u us\0A\00"
@started = internal global i32 0

define i32 @getint() {
  %slot = alloca i32
  store i32 0, ptr %slot
  call i32 (ptr, ...) @scanf(ptr @decimal, ptr %slot)
  %value = load i32, ptr %slot
  ret i32 %value
}

define i32 @getch() {
  %char = call i32 @getchar()
  ret i32 %char
}

define float @getfloat() {
  %slot = alloca float
  store float 0.0, ptr %slot
  call i32 (ptr, ...) @scanf(ptr @hexadecimal, ptr %slot)
  %value = load float, ptr %slot
  ret float %value
}

define void @putint(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @decimal, i32 %value)
  ret void
}

define void @putch(i32 %char) {
  call i32 @putchar(i32 %char)
  ret void
}

define void @putfloat(float %value) {
  %wide = fpext float %value to double
  call i32 (ptr, ...) @printf(ptr @hexadecimal, double %wide)
  ret void
}

define void @putstr(ptr %text) {
  call i32 (ptr, ...) @printf(ptr @string, ptr %text)
  ret void
}

define void @starttime() {
  %clock = call ptr @clock()
  %now = ptrtoint ptr %clock to i32
  store i32 %now, ptr @started
  ret void
}

; Reports the processor time since starttime on standard error.
define void @stoptime() {
  %clock = call ptr @clock()
  %now = ptrtoint ptr %clock to i32
  %start = load i32, ptr @started
  %time = sub i32 %now, %start
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @elapsed, i32 %time)
  ret void
}
