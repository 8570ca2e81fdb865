; What follows a counter's increment reads the new value, so the loop needs no copy of the old one.
; REQUIRES: all-targets
; RUN: irc-llc -march=mips32 %s -o - | irc-filecheck %s
; RUN: run-on all %s %S/../legalize/Inputs/show.c | xargs | irc-filecheck %s --check-prefix=OUT
; OUT: {{^}}3 5{{$}}

@text = internal global [6 x i8] c"ab, c\00"
declare void @show(i32)

; CHECK-LABEL: {{^}}find:
; CHECK-NOT: move
; CHECK: lbu {{.*}}, -1(
; CHECK-NOT: move
; CHECK: .size find
define ptr @find(ptr %start, ptr %end, i8 zeroext %wanted) {
entry:
  br label %loop
loop:
  %at = phi ptr [%start, %entry], [%next, %look]
  %next = getelementptr i8, ptr %at, i32 1
  %is_past = icmp ugt ptr %next, %end
  br i1 %is_past, label %done, label %look
look:
  %byte = load i8, ptr %at
  %is_found = icmp eq i8 %byte, %wanted
  br i1 %is_found, label %done, label %loop
done:
  ret ptr %at
}

define void @show_place(i8 zeroext %wanted) {
  %found = call ptr @find(ptr @text, ptr getelementptr (i8, ptr @text, i32 5), i8 zeroext %wanted)
  %address = ptrtoint ptr %found to i32
  %place = sub i32 %address, ptrtoint (ptr @text to i32)
  call void @show(i32 %place)
  ret void
}

define i32 @main() {
  call void @show_place(i8 zeroext 32)
  call void @show_place(i8 zeroext 33)
  ret i32 0
}
