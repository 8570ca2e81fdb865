; A bitcast is a store and a load, so lanes meet bits in the target's byte order.
; REQUIRES: all-targets
; RUN: run-on mips %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines --check-prefix=BIG
; RUN: run-on mipsel,i686,x86-64 %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines --check-prefix=LITTLE

declare void @show64(i64)
declare void @show_bytes(ptr, i32)

define void @lanes(<4 x i16> %words, <8 x i1> %flags, <3 x i12> %odd, i72 %long, i24 %short) {
  %buffer = alloca [16 x i8]
; BIG: 1000200030004
; LITTLE: 4000300020001
  %a = bitcast <4 x i16> %words to i64
  call void @show64(i64 %a)
; BIG-NEXT: d0
; LITTLE-NEXT: b
  %byte = bitcast <8 x i1> %flags to i8
  %b = zext i8 %byte to i64
  call void @show64(i64 %b)
; BIG-NEXT: 123456789
; LITTLE-NEXT: 789456123
  %packed = bitcast <3 x i12> %odd to i36
  %c = zext i36 %packed to i64
  call void @show64(i64 %c)
; BIG-NEXT: 040506
; LITTLE-NEXT: 060504
  %thirds = bitcast i72 %long to <3 x i24>
  %middle = extractelement <3 x i24> %thirds, i32 1
  store i24 %middle, ptr %buffer
  call void @show_bytes(ptr %buffer, i32 3)
; BIG-NEXT: 010203040506070809
; LITTLE-NEXT: 090807060504030201
  store i72 %long, ptr %buffer, align 1
  call void @show_bytes(ptr %buffer, i32 9)
; BIG-NEXT: 0001000200030004
; LITTLE-NEXT: 0100020003000400
  %floats = bitcast <4 x i16> %words to <2 x float>
  %double = bitcast <2 x float> %floats to double
  store double %double, ptr %buffer, align 1
  call void @show_bytes(ptr %buffer, i32 8)
; BIG-NEXT: aa
; LITTLE-NEXT: cc
  %bytes = bitcast i24 %short to <3 x i8>
  %first = extractelement <3 x i8> %bytes, i32 0
  %d = zext i8 %first to i64
  call void @show64(i64 %d)
  ret void
}

define i32 @main() {
  call void @lanes(<4 x i16> <i16 1, i16 2, i16 3, i16 4>, <8 x i1> <i1 1, i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0>,
    <3 x i12> <i12 u0x123, i12 u0x456, i12 u0x789>, i72 u0x010203040506070809, i24 u0xAABBCC)
  ret i32 0
}
