; On big-endian MIPS, the last bytes of a struct argument are in the top of their word.
; REQUIRES: mips
; RUN: run-on mips %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)

define void @short(i16 inreg %tail, i32, i32, i32, i8 inreg %stacked) {
  %a = zext i16 %tail to i32
  %b = zext i8 %stacked to i32
  call void @show(i32 %a)
  call void @show(i32 %b)
  ret void
}

define i32 @main() {
  %word = select i1 true, ptr @show, ptr null
  %pieces = select i1 true, ptr @short, ptr null
; CHECK: 256
  call void %word(i24 inreg 1)
; CHECK-NEXT: 1
; CHECK-NEXT: 3
  call void %pieces(i32 u0x00010002, i32 0, i32 0, i32 0, i32 u0x03040506)
  ret i32 0
}
