; REQUIRES: all-targets
; RUN: run-on mips %s %S/Inputs/dump.c | irc-filecheck %s --check-prefix=BIG
; RUN: run-on mipsel,i686,x86-64 %s %S/Inputs/dump.c | irc-filecheck %s --check-prefix=LITTLE

; BIG: 01020304050607
; LITTLE: 01050403020706
@packed = constant <{ i8, i32, i16 }> <{ i8 1, i32 u0x02030405, i16 u0x0607 }>

; BIG-NEXT: 01ffff00ff000000
; LITTLE-NEXT: ffff0100ff000000
@padded = global { i17, i8 } { i17 -1, i8 -1 }

; BIG-NEXT: 010203040506070809
; LITTLE-NEXT: 090807060504030201
@wide = global i72 u0x010203040506070809

; BIG-NEXT: 0301
; LITTLE-NEXT: 0302
@bits = global <10 x i1> <i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>

; BIG-NEXT: 000001000002
; LITTLE-NEXT: 010000020000
@lanes = global <2 x i24> <i24 1, i24 2>

; BIG-NEXT: 3c0000003fc00000
; LITTLE-NEXT: 003c00000000c03f
@floats = global { half, float } { half 1.0, float 1.5 }

; BIG-NEXT: 3fff0000000000000000000000000001
; LITTLE-NEXT: 0100000000000000000000000000ff3f
@quad = global fp128 0xL00000000000000013FFF000000000000

; BIG-NEXT: 225c0a00ff3123000000
; LITTLE-NEXT: 225c0a00ff3123000000
@text = constant [10 x i8] c"\22\5C\0A\00\FF1#\00\00\00"

; BIG-NEXT: 00010000000000020000
; LITTLE-NEXT: 01000000000002000000
@gaps = global [5 x i16] [i16 1, i16 0, i16 undef, i16 2, i16 0]

; BIG-NEXT: 0000000c
; LITTLE-NEXT: 0c000000
@size = global i32 ptrtoint (ptr getelementptr ({ i8, i32, i16 }, ptr null, i32 1) to i32)

; BIG-NEXT: 3f80000040000000
; LITTLE-NEXT: 0000803f00000040
@cast = global <2 x i32> bitcast (<2 x float> <float 1.0, float 2.0> to <2 x i32>)

declare void @dump(ptr, i32)

define i32 @main() {
  call void @dump(ptr @packed, i32 7)
  call void @dump(ptr @padded, i32 8)
  call void @dump(ptr @wide, i32 9)
  call void @dump(ptr @bits, i32 2)
  call void @dump(ptr @lanes, i32 6)
  call void @dump(ptr @floats, i32 8)
  call void @dump(ptr @quad, i32 16)
  call void @dump(ptr @text, i32 10)
  call void @dump(ptr @gaps, i32 10)
  call void @dump(ptr @size, i32 4)
  call void @dump(ptr @cast, i32 8)
  ret i32 0
}
