; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @field_of_vector(
; CHECK-NEXT: %c = extractelement <2 x i32> %x, i64 1
; CHECK-NEXT: ret i32 %c
define i32 @field_of_vector(<2 x i32> %x) {
  %a = bitcast <2 x i32> %x to i64
  %b = lshr i64 %a, 32
  %c = trunc i64 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @field_of_vector.not(
; CHECK-NEXT: %a = bitcast <2 x i32> %x to i64
; CHECK-NEXT: %b = lshr i64 %a, 16
; CHECK-NEXT: %c = trunc i64 %b to i32
; CHECK-NEXT: ret i32 %c
define i32 @field_of_vector.not(<2 x i32> %x) {
  %a = bitcast <2 x i32> %x to i64
  %b = lshr i64 %a, 16
  %c = trunc i64 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @field_of_bitcast_lane(
; CHECK-NEXT: %c = extractelement <4 x i32> %x, i64 2
; CHECK-NEXT: ret i32 %c
define i32 @field_of_bitcast_lane(<4 x i32> %x) {
  %a = bitcast <4 x i32> %x to <2 x i64>
  %b = extractelement <2 x i64> %a, i32 1
  %c = trunc i64 %b to i32
  ret i32 %c
}

; CHECK-LABEL: @field_of_bitcast_lane.not(
; CHECK-NEXT: %a = bitcast <4 x i32> %x to <2 x i64>
; CHECK-NEXT: %b = extractelement <2 x i64> %a, i32 1
; CHECK-NEXT: %c = trunc i64 %b to i24
; CHECK-NEXT: ret i24 %c
define i24 @field_of_bitcast_lane.not(<4 x i32> %x) {
  %a = bitcast <4 x i32> %x to <2 x i64>
  %b = extractelement <2 x i64> %a, i32 1
  %c = trunc i64 %b to i24
  ret i24 %c
}

; CHECK-LABEL: @lane_of_integer(
; CHECK-NEXT: %c = trunc i32 %x to i16
; CHECK-NEXT: ret i16 %c
define i16 @lane_of_integer(i32 %x) {
  %a = shl i32 %x, 16
  %b = bitcast i32 %a to <2 x i16>
  %c = extractelement <2 x i16> %b, i32 1
  ret i16 %c
}

; CHECK-LABEL: @lane_of_integer.not(
; CHECK-NEXT: %a = shl i32 %x, 16
; CHECK-NEXT: %b = bitcast i32 %a to <2 x i16>
; CHECK-NEXT: %c = extractelement <2 x i16> %b, i32 %n
; CHECK-NEXT: ret i16 %c
define i16 @lane_of_integer.not(i32 %x, i32 %n) {
  %a = shl i32 %x, 16
  %b = bitcast i32 %a to <2 x i16>
  %c = extractelement <2 x i16> %b, i32 %n
  ret i16 %c
}

; CHECK-LABEL: @vector_of_fields(
; CHECK-NEXT: %1 = insertelement <2 x i32> poison, i32 %x, i64 0
; CHECK-NEXT: %e = insertelement <2 x i32> %1, i32 %y, i64 1
; CHECK-NEXT: ret <2 x i32> %e
define <2 x i32> @vector_of_fields(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %c = shl i64 %b, 32
  %d = or i64 %c, %a
  %e = bitcast i64 %d to <2 x i32>
  ret <2 x i32> %e
}

; CHECK-LABEL: @vector_of_fields.not(
; CHECK-NEXT: %a = zext i32 %x to i64
; CHECK-NEXT: %b = zext i32 %y to i64
; CHECK-NEXT: %c = shl i64 %b, 16
; CHECK-NEXT: %d = or i64 %c, %a
; CHECK-NEXT: %e = bitcast i64 %d to <2 x i32>
; CHECK-NEXT: ret <2 x i32> %e
define <2 x i32> @vector_of_fields.not(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %c = shl i64 %b, 16
  %d = or i64 %c, %a
  %e = bitcast i64 %d to <2 x i32>
  ret <2 x i32> %e
}

; CHECK-LABEL: @resized_vector(
; CHECK-NEXT: %c = shufflevector <4 x i32> %x, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
; CHECK-NEXT: ret <3 x i32> %c
define <3 x i32> @resized_vector(<4 x i32> %x) {
  %a = bitcast <4 x i32> %x to i128
  %b = trunc i128 %a to i96
  %c = bitcast i96 %b to <3 x i32>
  ret <3 x i32> %c
}

; CHECK-LABEL: @resized_vector.not(
; CHECK-NEXT: %a = bitcast <4 x i32> %x to i128
; CHECK-NEXT: %b = trunc i128 %a to i96
; CHECK-NEXT: %c = bitcast i96 %b to <4 x i24>
; CHECK-NEXT: ret <4 x i24> %c
define <4 x i24> @resized_vector.not(<4 x i32> %x) {
  %a = bitcast <4 x i32> %x to i128
  %b = trunc i128 %a to i96
  %c = bitcast i96 %b to <4 x i24>
  ret <4 x i24> %c
}

; CHECK-LABEL: @insert_into_integer(
; CHECK-NEXT: %1 = and i16 %x, -256
; CHECK-NEXT: %2 = zext i8 %y to i16
; CHECK-NEXT: %c = or disjoint i16 %1, %2
; CHECK-NEXT: ret i16 %c
define i16 @insert_into_integer(i16 %x, i8 %y) {
  %a = bitcast i16 %x to <2 x i8>
  %b = insertelement <2 x i8> %a, i8 %y, i32 0
  %c = bitcast <2 x i8> %b to i16
  ret i16 %c
}

; CHECK-LABEL: @insert_into_integer.not(
; CHECK-NEXT: %a = bitcast i16 %x to <2 x i8>
; CHECK-NEXT: %b = insertelement <2 x i8> %a, i8 %y, i32 1
; CHECK-NEXT: %c = bitcast <2 x i8> %b to i16
; CHECK-NEXT: ret i16 %c
define i16 @insert_into_integer.not(i16 %x, i8 %y) {
  %a = bitcast i16 %x to <2 x i8>
  %b = insertelement <2 x i8> %a, i8 %y, i32 1
  %c = bitcast <2 x i8> %b to i16
  ret i16 %c
}

; CHECK-LABEL: @halves_of_integer(
; CHECK-NEXT: %e = bitcast i16 %x to <2 x i8>
; CHECK-NEXT: ret <2 x i8> %e
define <2 x i8> @halves_of_integer(i16 %x) {
  %a = trunc i16 %x to i8
  %b = lshr i16 %x, 8
  %c = trunc i16 %b to i8
  %d = insertelement <2 x i8> poison, i8 %a, i32 0
  %e = insertelement <2 x i8> %d, i8 %c, i32 1
  ret <2 x i8> %e
}

; CHECK-LABEL: @halves_of_integer.not(
; CHECK-NEXT: %a = trunc i16 %x to i8
; CHECK-NEXT: %b = lshr i16 %x, 7
; CHECK-NEXT: %c = trunc i16 %b to i8
; CHECK-NEXT: %d = insertelement <2 x i8> poison, i8 %a, i32 0
; CHECK-NEXT: %e = insertelement <2 x i8> %d, i8 %c, i32 1
; CHECK-NEXT: ret <2 x i8> %e
define <2 x i8> @halves_of_integer.not(i16 %x) {
  %a = trunc i16 %x to i8
  %b = lshr i16 %x, 7
  %c = trunc i16 %b to i8
  %d = insertelement <2 x i8> poison, i8 %a, i32 0
  %e = insertelement <2 x i8> %d, i8 %c, i32 1
  ret <2 x i8> %e
}
