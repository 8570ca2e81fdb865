; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s --exit=42
; RUN: run-on i686,x86-64 %s --exit=42 --dynamic

@chosen = ifunc i32 (), ptr @resolve
@other_name = internal alias i32 (), ptr @chosen

define internal i32 @answer() {
  ret i32 21
}

define internal ptr @resolve() {
  ret ptr @answer
}

define i32 @main() {
  %result = call i32 @chosen()
  %again = call i32 @other_name()
  %sum = add i32 %result, %again
  ret i32 %sum
}
