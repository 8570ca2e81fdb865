; Address arithmetic, and the intrinsics that give addresses.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)

%record = type { i8, [3 x { i16, i32 }] }
@records = global [2 x %record] [%record zeroinitializer,
  %record { i8 1, [3 x { i16, i32 }] [{ i16, i32 } { i16 2, i32 3 }, { i16, i32 } { i16 4, i32 5 }, { i16, i32 } { i16 6, i32 7 }] }]
@target = internal constant i32 99
@offsets = internal constant [2 x i32] [i32 0,
  i32 trunc (i64 sub (i64 ptrtoint (ptr @target to i64), i64 ptrtoint (ptr @offsets to i64)) to i32)]

; An index is signed, whatever its width.
define i32 @field(i8 %outer, i64 %inner) {
  %next = add i64 %inner, 1
  %at = getelementptr %record, ptr getelementptr (%record, ptr @records, i32 2), i8 %outer, i32 1, i64 %next, i32 1
  %value = load i32, ptr %at
  ret i32 %value
}

define i32 @lanes(<2 x i16> %inner) {
  %both = getelementptr [2 x %record], ptr @records, i32 0, i32 1, i32 1, <2 x i16> %inner, i32 1
  %at = extractelement <2 x ptr> %both, i32 1
  %value = load i32, ptr %at
  ret i32 %value
}

define i32 @relative(i32 %offset) {
  %at = call ptr @llvm.load.relative.i32(ptr @offsets, i32 %offset)
  %value = load i32, ptr %at
  ret i32 %value
}

define ptr @caller() {
  %at = call ptr @llvm.returnaddress(i32 0)
  ret ptr %at
}

define ptr @frame() {
  %at = call ptr @llvm.frameaddress.p0(i32 0)
  ret ptr %at
}

; A callee returns to just past the start of this function, and its frame is below this one's.
define i32 @nesting() {
  %returns = call ptr @caller()
  %a = ptrtoint ptr %returns to i32
  %distance = sub i32 %a, ptrtoint (ptr @nesting to i32)
  %near = icmp ult i32 %distance, 200
  %inner = call ptr @frame()
  %outer = call ptr @llvm.frameaddress.p0(i32 0)
  %below = icmp ult ptr %inner, %outer
  %both = and i1 %near, %below
  %r = zext i1 %both to i32
  ret i32 %r
}

define i32 @main() {
; CHECK: 5
  %r1 = call i32 @field(i8 -1, i64 0)
  call void @show(i32 %r1)
; CHECK-NEXT: 7
  %r2 = call i32 @lanes(<2 x i16> <i16 0, i16 2>)
  call void @show(i32 %r2)
; CHECK-NEXT: 99
  %r3 = call i32 @relative(i32 4)
  call void @show(i32 %r3)
; CHECK-NEXT: 1
  %r4 = call i32 @nesting()
  call void @show(i32 %r4)
  ret i32 0
}
