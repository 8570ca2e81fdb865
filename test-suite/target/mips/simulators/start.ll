; What the start stub does in place of a loader: addresses in data, large variables, constructors and the status.
; REQUIRES: spim
; RUN: exits 9 run-spim %s -O0 | irc-filecheck %s
; RUN: exits 9 run-spim %s | irc-filecheck %s
; CHECK: first
; CHECK-NEXT: "#\
; CHECK-NEXT: #\
; CHECK-NEXT: 5
; CHECK-NEXT: last

module asm "_newline:"
module asm "\09li $a0, 10"
module asm "\09li $v0, 11"
module asm "\09syscall"
module asm "\09jr $ra"

@b = constant [4 x i8] c"\22#\5C\00"
@add = global <{ i8, ptr, ptr }> <{ i8 1, ptr @b, ptr getelementptr (i8, ptr @b, i32 -3) }>
@_start = global ptr @putint
@large = global [150000 x i32] zeroinitializer
@end = alias [150000 x i32], ptr @large
@first.text = private constant [6 x i8] c"first\00"
@"last text" = private constant [5 x i8] c"last\00"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @first, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }]

declare i32 @puts(ptr)
declare void @putint(i32)
declare ptr @calloc(i32, i32)
declare void @exit(i32)

define internal void @first() {
  call i32 @puts(ptr @first.text)
  ret void
}

define internal void @last() {
  call i32 @puts(ptr @"last text")
  ret void
}

define void @main() {
  %whole = load volatile ptr, ptr getelementptr (i8, ptr @add, i32 1), align 1
  call i32 @puts(ptr %whole)
  %before = load volatile ptr, ptr getelementptr (i8, ptr @add, i32 5), align 1
  %distance = sub i32 ptrtoint (ptr @b to i32), ptrtoint (ptr getelementptr (i8, ptr @b, i32 -4) to i32)
  %rest = getelementptr i8, ptr %before, i32 %distance
  call i32 @puts(ptr %rest)
  store i32 5, ptr getelementptr (i32, ptr @large, i32 20000)
  call ptr @calloc(i32 1000, i32 100)
  %kept = load i32, ptr getelementptr (i32, ptr @end, i32 20000)
  store i32 %kept, ptr getelementptr (i32, ptr @large, i32 149999)
  %print = load ptr, ptr @_start
  call void %print(i32 %kept)
  call void asm sideeffect "jal _newline", "~{$2},~{$4},~{$31}"()
  call void @exit(i32 9)
  unreachable
}
