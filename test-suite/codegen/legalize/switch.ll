; A switch compares every limb of a wide value, and only the true bits of a narrow one.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)

define i32 @narrow(i32 %x) {
  %byte = trunc i32 %x to i8
  switch i8 %byte, label %other [ i8 -1, label %a  i8 0, label %b  i8 1, label %a  i8 2, label %b  i8 3, label %other ]
a:
  br label %other
b:
  br label %other
other:
  %r = phi i32 [ 1, %a ], [ 2, %b ], [ 0, %0 ], [ 0, %0 ]
  ret i32 %r
}

define i32 @signed(i16 signext %x) {
  switch i16 %x, label %other [ i16 -32768, label %a  i16 32767, label %b ]
a:
  ret i32 1
b:
  ret i32 2
other:
  ret i32 0
}

define i32 @wide(i72 %x) {
  switch i72 %x, label %other [ i72 5, label %a  i72 u0x100000005, label %b  i72 u0x10000000000000005, label %c  i72 -1, label %a ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
other:
  ret i32 0
}

define i32 @main() {
; CHECK: 1
  %r1 = call i32 @narrow(i32 511)
  call void @show(i32 %r1)
; CHECK-NEXT: 2
  %r2 = call i32 @narrow(i32 258)
  call void @show(i32 %r2)
; CHECK-NEXT: 0
  %r3 = call i32 @narrow(i32 3)
  call void @show(i32 %r3)
; CHECK-NEXT: 1
  %r4 = call i32 @signed(i16 signext -32768)
  call void @show(i32 %r4)
; CHECK-NEXT: 2
  %r5 = call i32 @signed(i16 signext 32767)
  call void @show(i32 %r5)
; CHECK-NEXT: 1
  %r6 = call i32 @wide(i72 5)
  call void @show(i32 %r6)
; CHECK-NEXT: 2
  %r7 = call i32 @wide(i72 u0x100000005)
  call void @show(i32 %r7)
; CHECK-NEXT: 3
  %r8 = call i32 @wide(i72 u0x10000000000000005)
  call void @show(i32 %r8)
; CHECK-NEXT: 0
  %r9 = call i32 @wide(i72 u0x10000000100000005)
  call void @show(i32 %r9)
; CHECK-NEXT: 1
  %r10 = call i32 @wide(i72 -1)
  call void @show(i32 %r10)
  ret i32 0
}
