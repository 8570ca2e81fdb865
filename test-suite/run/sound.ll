; What only looks wrong is not reported, in any byte order, before and after optimisation.
; RUN: for triple in x86_64 i686 mips; do \
; RUN:   irc-run -mtriple=$triple %s 2>&1 | irc-filecheck %s --match-full-lines; \
; RUN:   irc-run -mtriple=$triple --compare=O2 %s 2>&1 | irc-filecheck %s --match-full-lines; \
; RUN: done

%Padded = type { i8, i32 }

declare void @putint(i32)
declare void @putch(i8)
declare ptr @malloc(i16)
declare i64 @strlen(ptr)
declare i1 @isdigit(i8)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

@left = global [2 x i32] [i32 3, i32 4]
@right = global [2 x i32] [i32 5, i32 6]
@text = constant [4 x i8] c"abc\00"

define void @show(i32 %value) noinline {
  call void @putint(i32 %value)
  call void @putch(i8 10)
  ret void
}

; A field in the middle of a word that was never written is set, counted up, and read.
; CHECK: 6
define void @bit_field(ptr %word) {
  %old = load i32, ptr %word
  %cleared = and i32 %old, -241
  %set = or i32 %cleared, 80
  store i32 %set, ptr %word
  %again = load i32, ptr %word
  %more = add i32 %again, 16
  %high = shl i32 %more, 24
  %field = ashr i32 %high, 28
  call void @show(i32 %field)
  ret void
}

; Padding, and a field that is poison, are copied as bytes and as one integer.
; CHECK-NEXT: 9
define void @padding() {
  %first = alloca %Padded
  %second = alloca %Padded
  %third = alloca %Padded
  store i8 poison, ptr %first
  %field = getelementptr %Padded, ptr %first, i32 0, i32 1
  store i32 9, ptr %field
  call void @llvm.memcpy.p0.p0.i32(ptr %second, ptr %first, i32 8, i1 false)
  %whole = load %Padded, ptr %second
  store %Padded %whole, ptr %third
  %copied = getelementptr %Padded, ptr %third, i32 0, i32 1
  %value = load i32, ptr %copied
  call void @show(i32 %value)
  ret void
}

; CHECK-NEXT: 1
; CHECK-NEXT: 0
define void @unused_poison(i32 %odd) {
  %half = lshr exact i32 %odd, 1
  %twice = add i32 %half, %half
  %is_odd = trunc i32 %odd to i1
  %chosen = select i1 %is_odd, i32 1, i32 %twice
  call void @show(i32 %chosen)
  %frozen = freeze i32 %twice
  %nothing = sub i32 %frozen, %frozen
  call void @show(i32 %nothing)
  ret void
}

; A pointer is hidden in an integer, and a stored one is overwritten by another's address.
; CHECK-NEXT: 4
; CHECK-NEXT: 5
define void @integers(ptr %cell) {
  %address = ptrtoint ptr @left to i64
  %hidden = xor i64 %address, 21845
  %shown = xor i64 %hidden, 21845
  %start = inttoptr i64 %shown to ptr
  %second = getelementptr i32, ptr %start, i32 1
  %four = load i32, ptr %second
  call void @show(i32 %four)
  store ptr @left, ptr %cell
  %bytes = alloca [8 x i8], align 8
  store ptr @right, ptr %bytes
  %number = load volatile i64, ptr %bytes
  store volatile i64 %number, ptr %cell
  %other = load ptr, ptr %cell
  %five = load i32, ptr %other
  call void @show(i32 %five)
  ret void
}

; A pointer leaves its object, is stored, and comes back.
; CHECK-NEXT: 3
define void @round_trip(ptr %cell) {
  %far = getelementptr i8, ptr @left, i32 -1000000
  store volatile ptr %far, ptr %cell
  %again = load volatile ptr, ptr %cell
  %back = getelementptr i8, ptr %again, i32 1000000
  %three = load i32, ptr %back
  call void @show(i32 %three)
  ret void
}

; Two phis change places, and a variable is read before a store and used after it.
; CHECK-NEXT: 21
; CHECK-NEXT: 7
define void @order() {
  %variable = alloca i32
  br label %loop
loop:
  %a = phi i32 [ 1, %0 ], [ %b, %loop ]
  %b = phi i32 [ 2, %0 ], [ %a, %loop ]
  %again = icmp eq i32 %a, 1
  br i1 %again, label %loop, label %done
done:
  %tens = mul i32 %a, 10
  %both = add i32 %tens, %b
  call void @show(i32 %both)
  store i32 7, ptr %variable
  %old = load i32, ptr %variable
  %new = add i32 %old, 1
  store i32 %new, ptr %variable
  call void @show(i32 %old)
  ret void
}

; A phi is read again on a way round that skips it, and the next value of another is read where the phi gets a third.
; CHECK-NEXT: 15
; CHECK-NEXT: 2
define void @shared_slots() {
  br label %outer
outer:
  %step = phi i32 [ 5, %0 ], [ %larger, %inner ]
  br label %inner
inner:
  %sum = phi i32 [ 0, %outer ], [ %more, %inner ]
  %more = add i32 %sum, %step
  %larger = add i32 %step, 100
  switch i32 %more, label %inner [ i32 15, label %counted
                                   i32 -1, label %outer ]
counted:
  call void @show(i32 %more)
  br label %loop
loop:
  %count = phi i32 [ 1, %counted ], [ %next, %loop ], [ 40, %restart ]
  %last = phi i32 [ 0, %counted ], [ 0, %loop ], [ %next, %restart ]
  %next = add i32 %count, 1
  switch i32 %next, label %done [ i32 2, label %restart
                                  i32 0, label %loop ]
restart:
  br label %loop
done:
  call void @show(i32 %last)
  ret void
}

; The library takes and gives integers of any width, and `main` may be `void`.
; CHECK-NEXT: 4
define void @main() {
  %block = call ptr @malloc(i16 8)
  call void @bit_field(ptr %block)
  call void @padding()
  call void @unused_poison(i32 3)
  call void @integers(ptr %block)
  call void @round_trip(ptr %block)
  call void @order()
  call void @shared_slots()
  %length = call i64 @strlen(ptr @text)
  %short = trunc i64 %length to i32
  %is_digit = call i1 @isdigit(i8 53)
  %one = zext i1 %is_digit to i32
  %sum = add i32 %short, %one
  call void @show(i32 %sum)
  ret void
}
