; REQUIRES: all-targets
; RUN: irc-llc -march=mips32 %s -o - | irc-filecheck %s --check-prefix=MIPS
; RUN: run-on all %s | irc-filecheck %s
; CHECK: 31 5 3

@numbers = constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 0, i32 11, i32 6]
@format = private constant [10 x i8] c"%d %d %d\0A\00"
declare i32 @printf(ptr, ...)

; A pointer replaces the counter, in the exit test too.
; MIPS-LABEL: sum:
; MIPS:      [[LOOP:\.L[0-9_a-z]+]]:
; MIPS-NEXT: lw {{.*}}, 0([[POINTER:\$[a-z0-9]+]])
; MIPS-NOT:  sll
; MIPS:      addiu [[POINTER]], [[POINTER]], 4
; MIPS:      bne [[POINTER]],
define i32 @sum(ptr %items, i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %total = phi i32 [0, %entry], [%more, %loop]
  %address = getelementptr i32, ptr %items, i32 %index
  %item = load i32, ptr %address
  %more = add i32 %total, %item
  %next = add i32 %index, 1
  %again = icmp ne i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

; With another way out the bound may be huge. Four times 2^30 + 2 wraps to 8, so a pointer would stop two items in.
define i32 @length(ptr %items, i32 %bound) {
entry:
  %seen = alloca i32
  store volatile i32 0, ptr %seen
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %step]
  %address = getelementptr i32, ptr %items, i32 %index
  %item = load i32, ptr %address
  %is_end = icmp eq i32 %item, 0
  br i1 %is_end, label %done, label %step
step:
  %old = load volatile i32, ptr %seen
  %new = add i32 %old, 1
  store volatile i32 %new, ptr %seen
  %next = add i32 %index, 1
  %again = icmp ne i32 %next, %bound
  br i1 %again, label %loop, label %done
done:
  %result = load volatile i32, ptr %seen
  ret i32 %result
}

; Nor can a pointer stand in where equality keeps the loop going.
define i32 @while_equal(ptr %items, i32 %bound) {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %address = getelementptr i32, ptr %items, i32 %index
  %item = load volatile i32, ptr %address
  %next = add i32 %index, 1
  %again = icmp eq i32 %next, %bound
  br i1 %again, label %loop, label %done
done:
  ret i32 %item
}

define i32 @main() {
  %sum = call i32 @sum(ptr @numbers, i32 8)
  %length = call i32 @length(ptr @numbers, i32 1073741826)
  %once = call i32 @while_equal(ptr @numbers, i32 1073741825)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %length, i32 %once)
  ret i32 0
}
