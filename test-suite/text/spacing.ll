; The lexer joins words that have their usual spacing. Any other spacing gives the same module.
; RUN: irc-opt -passes=verify < %s > %t.joined.ll
; RUN: sed 's/ /  /g' %s | irc-opt -passes=verify | cmp - %t.joined.ll
; RUN: irc-filecheck %s < %t.joined.ll

; CHECK: @table = global [4 x i32] [i32 0, i32 -999999999, i32 -2147483648, i32 7]
@table = global [4 x i32] [i32 -0, i32 -999999999, i32 2147483648, i32 007]
%pair = type { i32, i64 }

; CHECK: define i32 @usual(ptr noundef %0, i8 %a-b.1, ptr noundef nonnull %f) {
define i32 @usual(ptr noundef %0, i8 %a-b.1, ptr noundef nonnull %f) {
; CHECK-NEXT: %2 = load i32, ptr %0, align 4, !note !0
  %2 = load i32, ptr %0, align 4, !note !0
; CHECK-NEXT: %3 = load i64, ptr %f, align 16
  %3 = load i64, ptr %f, align 16
; CHECK-NEXT: %4 = load atomic i32, ptr %0 acquire, align 4
  %4 = load atomic i32, ptr %0 acquire, align 4
; CHECK-NEXT: store i8 -1, ptr %f, align 2
  store i8 255, ptr %f, align 1, align 2
; CHECK-NEXT: %5 = getelementptr inbounds nuw %pair, ptr %0, i64 -1, i32 1
  %5 = getelementptr inbounds nuw %pair, ptr %0, i64 -1, i32 1
; CHECK-NEXT: store i64 9999999999, ptr getelementptr inbounds (i8, ptr @table, i64 8), align 8
  store i64 9999999999, ptr getelementptr inbounds (i8, ptr @table, i64 8), align 8
; CHECK-NEXT: %6 = call i32 %f(ptr noundef %5, i8 %a-b.1, i32 noundef -3)
  %6 = call i32 %f(ptr noundef %5, i8 %a-b.1, i32 noundef -3)
; CHECK-NEXT: br i1 true, label %7, label %end
  br i1 1, label %7, label %end
7:
  br label %end
end:
  ret i32 %6
}

; Here what looks like a type and its value is not, and the body is read again word by word.
; CHECK: define i32 @misleading(i8 %x, ptr %f) {
; CHECK-NEXT: %a = zext i8 %x to i32
; CHECK-NEXT: %b = call i32 %f(i32 %a)
; CHECK-NEXT: ret i32 %b
define i32 @misleading(i8 %x, ptr %f) { %a = zext i8 %x to i32 %b = call i32 %f (i32 %a) ret i32 %b }

!0 = !{i32 1, i64 -2, ptr null}
