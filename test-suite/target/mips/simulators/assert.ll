; A failed assertion says where it is and aborts, without printf. C23's strtol takes `0b`, and the older one does not.
; REQUIRES: spim
; RUN: RUN_SPIM_ERRORS=%t exits 134 run-spim %s | grep -x 50
; RUN: irc-filecheck %s --match-full-lines < %t
; RUN: irc-llc -dialect=spim %s -o - | not grep ___irc_print
; CHECK: a.c:107: int main(): Assertion `n > 0' failed.

@condition = constant [6 x i8] c"n > 0\00"
@file = constant [4 x i8] c"a.c\00"
@function = constant [11 x i8] c"int main()\00"
@binary = constant [6 x i8] c"0b101\00"

declare void @__assert_fail(ptr, ptr, i32, ptr)
declare i32 @__isoc23_strtol(ptr, ptr, i32)
declare i32 @strtol(ptr, ptr, i32)
declare void @putint(i32)

define i32 @main() {
  %new = call i32 @__isoc23_strtol(ptr @binary, ptr null, i32 0)
  call void @putint(i32 %new)
  %old = call i32 @strtol(ptr @binary, ptr null, i32 0)
  call void @putint(i32 %old)
  call void @__assert_fail(ptr @condition, ptr @file, i32 107, ptr @function)
  unreachable
}
