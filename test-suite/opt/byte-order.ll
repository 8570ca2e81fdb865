; RUN: sed 's/ORDER/e/' %s | irc-opt | irc-filecheck %s --check-prefixes=CHECK,LITTLE
; RUN: sed 's/ORDER/E/' %s | irc-opt | irc-filecheck %s --check-prefixes=CHECK,BIG

target datalayout = "ORDER"

; CHECK-LABEL: @constant(
; LITTLE-NEXT: ret <2 x i16> <i16 513, i16 poison>
; BIG-NEXT: ret <2 x i16> <i16 258, i16 poison>
define <2 x i16> @constant() {
  %r = bitcast <4 x i8> <i8 1, i8 2, i8 poison, i8 4> to <2 x i16>
  ret <2 x i16> %r
}

; CHECK-LABEL: @lowest_field(
; LITTLE-NEXT: extractelement <4 x i8> %v, i64 0
; BIG-NEXT: extractelement <4 x i8> %v, i64 3
define i8 @lowest_field(<4 x i8> %v) {
  %whole = bitcast <4 x i8> %v to i32
  %r = trunc i32 %whole to i8
  ret i8 %r
}

; CHECK-LABEL: @widened(
; LITTLE-NEXT: shufflevector <2 x i8> %v, <2 x i8> zeroinitializer, <3 x i32> <i32 0, i32 1, i32 2>
; BIG-NEXT: shufflevector <2 x i8> %v, <2 x i8> zeroinitializer, <3 x i32> <i32 2, i32 0, i32 1>
define <3 x i8> @widened(<2 x i8> %v) {
  %whole = bitcast <2 x i8> %v to i16
  %wide = zext i16 %whole to i24
  %r = bitcast i24 %wide to <3 x i8>
  ret <3 x i8> %r
}
