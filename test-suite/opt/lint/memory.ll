; Accesses that are undefined whenever they run.
; RUN: irc-opt -passes=lint -disable-output %s 2>&1 | irc-filecheck %s --implicit-check-not=warning:

@constant = constant i32 1
@pair = global { i32, i16 } zeroinitializer, align 4

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @memset(ptr, i32, i64)

define void @bounds(i64 %any) {
  %array = alloca [4 x i32]
  %past = getelementptr [4 x i32], ptr %array, i32 0, i32 4
; CHECK: warning: undefined behaviour: this writes 4 bytes at offset 16 of a stack slot, which has 16 bytes
; CHECK-NEXT: memory.ll:[[@LINE+2]]:3
; CHECK: allocated here
  store i32 1, ptr %past
; CHECK: warning: {{.*}} reads 1 byte at offset -1 of `@pair`, which has 8 bytes
  load i8, ptr getelementptr (i8, ptr @pair, i32 -1)
  %block = call ptr @calloc(i64 2, i64 3)
  %somewhere = getelementptr i8, ptr %block, i64 %any
; CHECK: warning: {{.*}} writes 8 bytes of a heap block, which has 6 bytes
  atomicrmw add ptr %somewhere, i64 1 seq_cst
; CHECK: warning: {{.*}} writes 17 bytes at offset 0 of a stack slot
  call ptr @memset(ptr %array, i32 0, i64 17)
; CHECK: warning: {{.*}} reads 9 bytes at offset 0 of `@pair`
  call void @llvm.memmove.p0.p0.i64(ptr %array, ptr @pair, i64 9, i1 false)
  ret void
}

; The pointer and the index are variables, and a loop leaves them alone.
define void @naive(i1 %again) optnone noinline {
  %pointer = alloca ptr
  %index = alloca i32
  %block = call ptr @malloc(i64 40)
  store ptr %block, ptr %pointer
  store i32 9, ptr %index
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  %base = load ptr, ptr %pointer
  %nine = load i32, ptr %index
  %ten = add nsw i32 %nine, 1
  %wide = sext i32 %ten to i64
  %place = getelementptr i32, ptr %base, i64 %wide
; CHECK: warning: {{.*}} writes 4 bytes at offset 40 of a heap block
  store i32 0, ptr %place
  ret void
}

define void @targets(i64 %any) {
; CHECK: warning: {{.*}} this writes through a null pointer
  store i32 2, ptr getelementptr ({ i32, i32 }, ptr null, i32 0, i32 1)
; CHECK: warning: {{.*}} this reads through undef
  load i32, ptr undef
  %bad = getelementptr i8, ptr @pair, i64 poison
; CHECK: warning: {{.*}} this reads through poison
  load i32, ptr %bad
  %inside = getelementptr i8, ptr @constant, i64 %any
; CHECK: warning: {{.*}} this writes to `@constant`, which is a constant
  store i8 2, ptr %inside
; CHECK: warning: {{.*}} this writes to `@bounds`, which is a function
  store i8 2, ptr @bounds
; CHECK: warning: {{.*}} this reads at offset 2 of `@pair`, which is not aligned to 4 bytes
  load i32, ptr getelementptr (i8, ptr @pair, i32 2)
  ret void
}

define void @overlap(ptr %text) {
  %second = getelementptr i8, ptr %text, i32 3
; CHECK: warning: {{.*}} this `memcpy` of 4 bytes has its ends only 3 bytes apart
  call void @llvm.memcpy.p0.p0.i64(ptr %text, ptr %second, i64 4, i1 false)
  ret void
}

define i32 @unwritten() {
  %array = alloca [4 x i32]
  %single = alloca i32
  %pointer = alloca ptr
  %second = getelementptr i32, ptr %array, i32 1
; CHECK: warning: this reads a stack slot that nothing ever writes
; CHECK-NEXT: memory.ll:[[@LINE+1]]:3
  %one = load i32, ptr %second
  store ptr %single, ptr %pointer
  %address = load ptr, ptr %pointer
; CHECK: warning: this reads a stack slot that nothing ever writes
; CHECK-NEXT: memory.ll:[[@LINE+1]]:3
  %other = load i32, ptr %address
  %sum = add i32 %one, %other
  ret i32 %sum
}
