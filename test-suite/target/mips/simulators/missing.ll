; One run names all that is undefined, each once and at its first use, beside any other error.
; RUN: not irc-llc -dialect=spim %s -o %t.s 2>&1 | irc-filecheck %s --check-prefixes=CHECK,DATA --implicit-check-not=error
; RUN: sed 's/c"%%d/c"%%m/' %s | not irc-llc -dialect=spim -o %t.s 2>&1 | irc-filecheck %s --check-prefixes=FORMAT,CHECK

; FORMAT: error: the simulators' `snprintf` cannot follow `%m`
@format = constant [3 x i8] c"%d\00"
@table = global ptr @qsort

; DATA: error: `qsort` is not defined
declare void @qsort()
declare ptr @fopen()
declare i32 @time(ptr)
declare i32 @snprintf(ptr, i32, ptr, ...)

define double @first(double %x) {
; CHECK: error: `fopen` is not defined
; CHECK-NEXT: :[[@LINE+1]]:
  call ptr @fopen()
; CHECK: error: `sin` is not defined
  %sine = call double @llvm.sin.f64(double %x)
  ret double %sine
}

define i32 @main() {
  call ptr @fopen()
  call i32 (ptr, i32, ptr, ...) @snprintf(ptr null, i32 0, ptr @format, i32 1)
; CHECK: error: `time` is not defined
  %now = call i32 @time(ptr null)
  ret i32 %now
}
