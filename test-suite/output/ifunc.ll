; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s --exit=42
; RUN: run-on i686,x86-64 %s --exit=42 --dynamic

@chosen = ifunc i32 (), ptr @resolve

define internal i32 @answer() {
  ret i32 42
}

define internal ptr @resolve() {
  ret ptr @answer
}

define i32 @main() {
  %result = call i32 @chosen()
  ret i32 %result
}
