; RUN: irc-opt -early-cse -verify-each %s | irc-filecheck %s

declare void @clobber()

; The survivor keeps only the flags that both had.
; CHECK-LABEL: @flags(
; CHECK-NEXT: %a = add nsw i32 %x, %y
; CHECK-NEXT: %r = mul i32 %a, %a
define i32 @flags(i32 %x, i32 %y) {
  %a = add nuw nsw i32 %x, %y
  %b = add nsw i32 %y, %x
  %r = mul i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @memory(
; CHECK-NEXT: store i32 %x, ptr %p
; CHECK-NEXT: call void @clobber()
; CHECK-NEXT: %b = load i32, ptr %p{{(, align 4)?$}}
; CHECK-NEXT: %s = add i32 %x, %b
; CHECK-NEXT: %r = add i32 %s, %b
define i32 @memory(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %a = load i32, ptr %p
  call void @clobber()
  %b = load i32, ptr %p, !range !{i32 0, i32 2}
  %c = load i32, ptr %p
  %s = add i32 %a, %b
  %r = add i32 %s, %c
  ret i32 %r
}

; Neither a value from one arm nor a load from before a join is reused.
; CHECK-LABEL: @join(
; CHECK: join:
; CHECK-NEXT: %c = load i8, ptr %p
; CHECK-NEXT: %d = add i8 %x, 1
define i8 @join(ptr %p, i8 %x) {
entry:
  %a = load i8, ptr %p
  %k = icmp eq i8 %a, 0
  br i1 %k, label %then, label %join
then:
  %b = add i8 %x, 1
  store i8 %b, ptr %p
  br label %join
join:
  %c = load i8, ptr %p
  %d = add i8 %x, 1
  %r = xor i8 %c, %d
  ret i8 %r
}
