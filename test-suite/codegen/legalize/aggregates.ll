; Arrays and structs as values: results too large for registers, and a store of zeros too large to be a value.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show_bytes(ptr, i32)

%mixed = type { i8, {}, [2 x { double, i1 }], <2 x i16>, i64 }
@large = global { [1000001 x i8], i8 } zeroinitializer
@text = global [3 x i8] zeroinitializer

define %mixed @change(float %unused, %mixed %whole, i8 %byte) {
  %frozen = freeze %mixed %whole
  %changed = insertvalue %mixed %frozen, i8 %byte, 0
  ret %mixed %changed
}

define { float, double, float } @floats(float %x) {
  %all = insertvalue { float, double, float } { float 1.0, double 2.0, float 0.0 }, float %x, 2
  ret { float, double, float } %all
}

define i32 @main() {
; CHECK: 070103
  %start = insertvalue %mixed zeroinitializer, i1 true, 2, 1, 1
  %result = call %mixed @change(float 0.0, %mixed %start, i8 7)
  %byte = extractvalue %mixed %result, 0
  %flag = extractvalue %mixed %result, 2, 1, 1
  %bit = zext i1 %flag to i8
  %floats = call { float, double, float } @floats(float 3.0)
  %last = extractvalue { float, double, float } %floats, 2
  %three = fptoui float %last to i8
  %one = insertvalue [3 x i8] c"abc", i8 %byte, 0
  %two = insertvalue [3 x i8] %one, i8 %bit, 1
  %full = insertvalue [3 x i8] %two, i8 %three, 2
  store [3 x i8] %full, ptr @text
  call void @show_bytes(ptr @text, i32 3)
; CHECK-NEXT: 000063
  %end = getelementptr i8, ptr @large, i32 999999
  store [3 x i8] c"abc", ptr %end
  store [1000001 x i8] zeroinitializer, ptr @large
  call void @show_bytes(ptr %end, i32 3)
  ret i32 0
}
