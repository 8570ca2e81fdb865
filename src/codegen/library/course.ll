; The part of the course library that is the same with or without an operating system.

; Reads a count and then that many numbers, and returns the count.
define i32 @getarray(ptr %array) {
entry:
  %count = call i32 @getint()
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %read ]
  %more = icmp slt i32 %index, %count
  br i1 %more, label %read, label %done
read:
  %value = call i32 @getint()
  %place = getelementptr i32, ptr %array, i32 %index
  store i32 %value, ptr %place
  %next = add i32 %index, 1
  br label %test
done:
  ret i32 %count
}

; Reads a count and then that many numbers, and returns the count.
define i32 @getfarray(ptr %array) {
entry:
  %count = call i32 @getint()
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %read ]
  %more = icmp slt i32 %index, %count
  br i1 %more, label %read, label %done
read:
  %value = call float @getfloat()
  %place = getelementptr float, ptr %array, i32 %index
  store float %value, ptr %place
  %next = add i32 %index, 1
  br label %test
done:
  ret i32 %count
}

; Prints a line: the count, a colon, and a space before each number.
define void @putarray(i32 %count, ptr %array) {
entry:
  call void @putint(i32 %count)
  call void @putch(i32 58)
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %print ]
  %more = icmp slt i32 %index, %count
  br i1 %more, label %print, label %done
print:
  %place = getelementptr i32, ptr %array, i32 %index
  %value = load i32, ptr %place
  call void @putch(i32 32)
  call void @putint(i32 %value)
  %next = add i32 %index, 1
  br label %test
done:
  call void @putch(i32 10)
  ret void
}

; Prints a line: the count, a colon, and a space before each number.
define void @putfarray(i32 %count, ptr %array) {
entry:
  call void @putint(i32 %count)
  call void @putch(i32 58)
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %print ]
  %more = icmp slt i32 %index, %count
  br i1 %more, label %print, label %done
print:
  %place = getelementptr float, ptr %array, i32 %index
  %value = load float, ptr %place
  call void @putch(i32 32)
  call void @putfloat(float %value)
  %next = add i32 %index, 1
  br label %test
done:
  call void @putch(i32 10)
  ret void
}

; The header sylib.h turns starttime() and stoptime() into these.
define void @_sysy_starttime(i32 %line) {
  call void @starttime()
  ret void
}

define void @_sysy_stoptime(i32 %line) {
  call void @stoptime()
  ret void
}
