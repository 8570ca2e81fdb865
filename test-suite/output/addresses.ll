; Addresses in initialisers: offsets, a widened one, relative ones, and the distance between two blocks.
; REQUIRES: all-targets
; RUN: run-on all %s | irc-filecheck %s
; RUN: run-on all %s --dynamic | irc-filecheck %s
; CHECK: field
; CHECK-NEXT: wide
; CHECK-NEXT: relative
; CHECK-NEXT: alias
; CHECK-NEXT: second block

@words = private constant { [6 x i8], [5 x i8], [9 x i8], [6 x i8] } { [6 x i8] c"field\00", [5 x i8] c"wide\00", [9 x i8] c"relative\00", [6 x i8] c"alias\00" }
@second = private unnamed_addr constant [13 x i8] c"second block\00"
@unaligned = constant <{ i8, ptr }> <{ i8 1, ptr @words }>
@wide = global i64 ptrtoint (ptr getelementptr (i8, ptr @words, i32 6) to i64)
@relative = internal constant i32 sub (i32 ptrtoint (ptr getelementptr (i8, ptr @words, i32 11) to i32), i32 ptrtoint (ptr @relative to i32))
@near = internal alias i8, getelementptr (i8, ptr @words, i32 15)
@far = alias i8, getelementptr (i8, ptr @near, i32 5)
@distance = internal constant i32 sub (i32 ptrtoint (ptr blockaddress(@main, %two) to i32), i32 ptrtoint (ptr blockaddress(@main, %one) to i32))

declare i32 @puts(ptr)

define i32 @main() {
  %field = load volatile ptr, ptr getelementptr (i8, ptr @unaligned, i32 1), align 1
  call i32 @puts(ptr %field)
  %number = load volatile i64, ptr @wide
  %wide = inttoptr i64 %number to ptr
  call i32 @puts(ptr %wide)
  %offset = load volatile i32, ptr @relative
  %relative = getelementptr i8, ptr @relative, i32 %offset
  call i32 @puts(ptr %relative)
  call i32 @puts(ptr @far)
  %distance = load volatile i32, ptr @distance
  %target = getelementptr i8, ptr blockaddress(@main, %one), i32 %distance
  indirectbr ptr %target, [label %one, label %two]
one:
  ret i32 1
two:
  call i32 @puts(ptr @second)
  ret i32 0
}
