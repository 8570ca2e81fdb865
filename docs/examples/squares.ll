; Prints the sum of the squares from 1 to 10.
; CHECK: sum = 385

@format = private constant [10 x i8] c"sum = %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @square(i8 %n) {
  ; irc-opt folds these two casts into one.
  %half = zext i8 %n to i16
  %wide = sext i16 %half to i32
  %square = mul i32 %wide, %wide
  ret i32 %square
}

define i32 @main() {
entry:
  br label %loop

loop:
  %n = phi i8 [ 1, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %square = call i32 @square(i8 %n)
  %total = add i32 %sum, %square
  %next = add i8 %n, 1
  %more = icmp ule i8 %next, 10
  br i1 %more, label %loop, label %done

done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %total)
  ret i32 0
}
