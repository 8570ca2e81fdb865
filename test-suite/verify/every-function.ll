; One run reports the mistakes of every function, in order, and none that an earlier one caused.
; RUN: exits 1 irc-opt -passes=verify %s 2>&1 | grep '^error' | irc-filecheck %s

define i32 @syntax() {
  ret i32 1 2
}

define i32 @two(i64 %w) {
  %narrow = zext i64 %w to i32
  %sum = add i32 %narrow, 1
  ret i32 %missing
}

define void @fine() {
  ret void
}

define i8 @last() {
  ret void
}
; CHECK:      error: expected {{.*}}, found `2`
; CHECK-NEXT: error: invalid cast from `i64` to `i32`
; CHECK-NEXT: error: `%missing` is not defined
; CHECK-NEXT: error: this returns `void` from a function that returns `i8`
; CHECK-NOT:  error
