; Large values: a load that is only stored is a block copy, and insertions share their parts only where nothing sees it.

; REQUIRES: all-targets
; RUN: run-on all %s | irc-filecheck %s

%Huge = type { i8, [150000 x i32] }
%Row = type [100 x i32]

@from = global %Huge zeroinitializer
@to = global %Huge zeroinitializer
@row = global [101 x i32] zeroinitializer
@other = global %Row zeroinitializer
@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define void @show(ptr %p, i32 %i, i32 %j, i32 %k) {
  %at.i = getelementptr i32, ptr %p, i32 %i
  %at.j = getelementptr i32, ptr %p, i32 %j
  %at.k = getelementptr i32, ptr %p, i32 %k
  %a = load i32, ptr %at.i
  %b = load i32, ptr %at.j
  %c = load i32, ptr %at.k
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret void
}

; CHECK: 1 0 2
define void @copy() {
  store i32 1, ptr getelementptr (i32, ptr @from, i32 1)
  store i32 2, ptr getelementptr (i32, ptr @from, i32 150000)
  %all = load %Huge, ptr @from
  store %Huge %all, ptr @to
  call void @show(ptr @to, i32 1, i32 2, i32 150000)
  ret void
}

; CHECK-NEXT: 3 0 4
define void @overlap() {
  store i32 3, ptr @row
  store i32 4, ptr getelementptr (i32, ptr @row, i32 99)
  %all = load %Row, ptr @row
  %next = getelementptr i32, ptr @row, i32 1
  store %Row %all, ptr %next
  call void @show(ptr @row, i32 1, i32 2, i32 100)
  ret void
}

; Each store is of what the load saw.
; CHECK-NEXT: 5 0 0
; CHECK-NEXT: 3 3 0
define void @swap() {
  store i32 5, ptr @other
  %first = load %Row, ptr @row
  %second = load volatile %Row, ptr @other
  store %Row %second, ptr @row
  br label %later
later:
  store volatile %Row %first, ptr @other
  call void @show(ptr @row, i32 0, i32 1, i32 2)
  call void @show(ptr @other, i32 0, i32 1, i32 2)
  ret void
}

; The chains fork at `%two`, and both start from one constant.
; CHECK-NEXT: 1 2 3
; CHECK-NEXT: 4 2 0
; CHECK-NEXT: 0 0 6
define void @fork() {
  %one = insertvalue %Row zeroinitializer, i32 1, 0
  %two = insertvalue %Row %one, i32 2, 1
  %three = insertvalue %Row %two, i32 3, 2
  %four = insertvalue %Row %two, i32 4, 0
  %six = insertvalue %Row zeroinitializer, i32 6, 2
  store %Row %three, ptr @other
  call void @show(ptr @other, i32 0, i32 1, i32 2)
  store %Row %four, ptr @other
  call void @show(ptr @other, i32 0, i32 1, i32 2)
  store %Row %six, ptr @other
  call void @show(ptr @other, i32 0, i32 1, i32 2)
  ret void
}

; CHECK-NEXT: 1 2 3
; CHECK-NEXT: 1 2 0
define void @lanes() {
  %one = insertelement <300 x i32> zeroinitializer, i32 1, i32 0
  %two = insertelement <300 x i32> %one, i32 2, i32 1
  %three = insertelement <300 x i32> %two, i32 3, i32 299
  store <300 x i32> %three, ptr @to, align 4
  call void @show(ptr @to, i32 0, i32 1, i32 299)
  store <300 x i32> %two, ptr @to, align 4
  call void @show(ptr @to, i32 0, i32 1, i32 299)
  ret void
}

define i32 @main() {
  call void @copy()
  call void @overlap()
  call void @swap()
  call void @fork()
  call void @lanes()
  ret i32 0
}
