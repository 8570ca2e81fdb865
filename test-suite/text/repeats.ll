; A line that repeats an earlier one but for its names is not parsed again. Each still gets its own meaning.
; RUN: irc-opt -passes=verify < %s | irc-filecheck %s

%pair = type { i32, i64 }
%wide = type { i64, i64 }
%0 = type { i8, i8 }
%1 = type { i16, i16 }
@a = global i32 0
@b = global i32 0
declare i32 @f(i32)
declare i32 @g(i32)

; CHECK-LABEL: define i32 @first(
define i32 @first(ptr %p, i32 %n) {
; CHECK-NEXT: %x = load i32, ptr @a, align 4, !note !0
  %x = load i32, ptr @a, align 4, !note !0
; CHECK-NEXT: %y = load i32, ptr @b, align 4, !note !1
  %y = load i32, ptr @b, align 4, !note !1
; CHECK-NEXT: %1 = add i32 %x, 7
  %1 = add i32 %x, 7
; CHECK-NEXT: %z = add i32 %n, 7
  %z = add i32 %n, 7
; CHECK-NEXT: %2 = call i32 @f(i32 noundef %y)
  call i32 @f(i32 noundef %y)
; CHECK-NEXT: %3 = call i32 @g(i32 noundef %2)
  call i32 @g(i32 noundef %2)
; CHECK-NEXT: ret i32 %3
  ret i32 %3
}

; Its constants have other places in its pool than those of @first.
; CHECK-LABEL: define i32 @second(
define i32 @second(i32 %n) {
; CHECK-NEXT: %k = mul i32 %n, 3
  %k = mul i32 %n, 3
; CHECK-NEXT: %m = add i32 %k, 7
  %m = add i32 %k, 7
  ret i32 %m
}

; Names that are not whole operands: types, parts of constants, quoted names and text in strings.
; CHECK-LABEL: define void @not_operands(
define void @not_operands(ptr %p, i32 %"u v", i32 %"v w") {
; CHECK-NEXT: %a = alloca %pair
; CHECK-NEXT: %b = alloca %wide
; CHECK-NEXT: %c = alloca %0
; CHECK-NEXT: %d = alloca %1
  %a = alloca %pair
  %b = alloca %wide
  %c = alloca %0
  %d = alloca %1
; CHECK-NEXT: store i64 ptrtoint (ptr @a to i64), ptr %p
; CHECK-NEXT: store i64 ptrtoint (ptr @b to i64), ptr %p
  store i64 ptrtoint (ptr @a to i64), ptr %p
  store i64 ptrtoint (ptr @b to i64), ptr %p
; CHECK-NEXT: %pair = add i32 %"u v", 1
; CHECK-NEXT: %wide = add i32 %"v w", 1
  %pair = add i32 %"u v", 1
  %wide = add i32 %"v w", 1
; CHECK-NEXT: "key"="%one"
; CHECK-NEXT: "key"="%two"
  %e = call i32 @f(i32 %pair) "key"="%one"
  %f = call i32 @f(i32 %pair) "key"="%two"
  ret void
}

; A known line may go on in the next one, or hold more than one instruction.
; CHECK-LABEL: define i32 @broken(
define i32 @broken(ptr %p) {
; CHECK-NEXT: %a = load i32, ptr %p{{$}}
  %a = load i32, ptr %p
; CHECK-NEXT: %b = load i32, ptr %p, align 1
  %b = load i32, ptr %p
  , align 1
  ret i32 %b
}

; CHECK-LABEL: define i32 @doubled(
define i32 @doubled(i32 %n) {
; CHECK-NEXT: %a = xor i32 %n, 1
; CHECK-NEXT: %b = xor i32 %a, 2
; CHECK-NEXT: %c = xor i32 %b, 1
; CHECK-NEXT: %d = xor i32 %c, 2
  %a = xor i32 %n, 1 %b = xor i32 %a, 2
  %c = xor i32 %b, 1 %d = xor i32 %c, 2
  ret i32 %d
}

; A number in a comment or a string is no attachment, even where the real one is too long to be remembered.
; CHECK-LABEL: define void @mimics(
define void @mimics(ptr %p) {
; CHECK-NEXT: %a = load i8, ptr %p, !note !0
; CHECK-NEXT: %b = load i8, ptr %p, !note !0
  %a = load i8, ptr %p, !note !00000000000 ; !0
  %b = load i8, ptr %p, !note !00000000000 ; !1
; CHECK-NEXT: %c = load i16, ptr %p, !note !0
; CHECK-NEXT: %d = load i16, ptr %p, !note !0
  %c = load i16, ptr %p, /* !note !0 */ !note !00000000000
  %d = load i16, ptr %p, /* !note !1 */ !note !00000000000
; CHECK-NEXT: "key"="!0", !note !0
; CHECK-NEXT: "key"="!1", !note !0
  call void %p() "key"="!0", !note !00000000000
  call void %p() "key"="!1", !note !00000000000
  ret void
}

; A named call of a debug intrinsic leaves the next instruction alone.
declare i32 @llvm.dbg.value()
; CHECK-LABEL: define void @named_debug_call(
define void @named_debug_call() {
; CHECK-NEXT: %x = call i32 @llvm.dbg.value()
; CHECK-NEXT: ret void
  %x = call i32 @llvm.dbg.value() ret void
}

!0 = !{i32 0}
!1 = !{i32 1}
