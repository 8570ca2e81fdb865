; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

declare void @use_vector(<2 x i32>)

; CHECK-LABEL: @extract_of_insert(
; CHECK-NEXT: ret i8 %y
define i8 @extract_of_insert(<2 x i8> %x, i8 %y) {
  %a = insertelement <2 x i8> %x, i8 %y, i32 1
  %b = extractelement <2 x i8> %a, i32 1
  ret i8 %b
}

; CHECK-LABEL: @extract_of_insert.not(
; CHECK-NEXT: %a = insertelement <2 x i8> %x, i8 %y, i32 1
; CHECK-NEXT: %b = extractelement <2 x i8> %a, i32 %n
; CHECK-NEXT: ret i8 %b
define i8 @extract_of_insert.not(<2 x i8> %x, i8 %y, i32 %n) {
  %a = insertelement <2 x i8> %x, i8 %y, i32 1
  %b = extractelement <2 x i8> %a, i32 %n
  ret i8 %b
}

; CHECK-LABEL: @extract_of_shuffle(
; CHECK-NEXT: %b = extractelement <2 x i8> %y, i64 1
; CHECK-NEXT: ret i8 %b
define i8 @extract_of_shuffle(<2 x i8> %x, <2 x i8> %y) {
  %a = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 3>
  %b = extractelement <2 x i8> %a, i32 1
  ret i8 %b
}

; CHECK-LABEL: @extract_of_shuffle.not(
; CHECK-NEXT: %a = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 3>
; CHECK-NEXT: %b = extractelement <2 x i8> %a, i32 %n
; CHECK-NEXT: ret i8 %b
define i8 @extract_of_shuffle.not(<2 x i8> %x, <2 x i8> %y, i32 %n) {
  %a = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 3>
  %b = extractelement <2 x i8> %a, i32 %n
  ret i8 %b
}

; CHECK-LABEL: @identity_shuffle(
; CHECK-NEXT: ret <2 x i8> %x
define <2 x i8> @identity_shuffle(<2 x i8> %x, <2 x i8> %y) {
  %a = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 1>
  ret <2 x i8> %a
}

; CHECK-LABEL: @identity_shuffle.not(
; CHECK-NEXT: %a = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 3>
; CHECK-NEXT: ret <2 x i8> %a
define <2 x i8> @identity_shuffle.not(<2 x i8> %x, <2 x i8> %y) {
  %a = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 3>
  ret <2 x i8> %a
}

; CHECK-LABEL: @extract_of_cast(
; CHECK-NEXT: %1 = extractelement <2 x i8> %x, i32 1
; CHECK-NEXT: %b = sext i8 %1 to i32
; CHECK-NEXT: ret i32 %b
define i32 @extract_of_cast(<2 x i8> %x) {
  %a = sext <2 x i8> %x to <2 x i32>
  %b = extractelement <2 x i32> %a, i32 1
  ret i32 %b
}

; CHECK-LABEL: @extract_of_cast.not(
; CHECK-NEXT: %a = sext <2 x i8> %x to <2 x i32>
; CHECK-NEXT: %b = extractelement <2 x i32> %a, i32 1
; CHECK-NEXT: call void @use_vector(<2 x i32> %a)
; CHECK-NEXT: ret i32 %b
define i32 @extract_of_cast.not(<2 x i8> %x) {
  %a = sext <2 x i8> %x to <2 x i32>
  %b = extractelement <2 x i32> %a, i32 1
  call void @use_vector(<2 x i32> %a)
  ret i32 %b
}

; CHECK-LABEL: @cast_of_lanes(
; CHECK-NEXT: %c = shufflevector <2 x i8> %x, <2 x i8> <i8 44, i8 5>, <2 x i32> <i32 1, i32 2>
; CHECK-NEXT: ret <2 x i8> %c
define <2 x i8> @cast_of_lanes(<2 x i8> %x) {
  %a = zext <2 x i8> %x to <2 x i32>
  %b = shufflevector <2 x i32> %a, <2 x i32> <i32 300, i32 5>, <2 x i32> <i32 1, i32 2>
  %c = trunc <2 x i32> %b to <2 x i8>
  ret <2 x i8> %c
}

; CHECK-LABEL: @cast_of_lanes.not(
; CHECK-NEXT: %a = zext <2 x i8> %x to <2 x i32>
; CHECK-NEXT: %b = shufflevector <2 x i32> %a, <2 x i32> <i32 300, i32 5>, <2 x i32> <i32 1, i32 2>
; CHECK-NEXT: %c = bitcast <2 x i32> %b to <8 x i8>
; CHECK-NEXT: ret <8 x i8> %c
define <8 x i8> @cast_of_lanes.not(<2 x i8> %x) {
  %a = zext <2 x i8> %x to <2 x i32>
  %b = shufflevector <2 x i32> %a, <2 x i32> <i32 300, i32 5>, <2 x i32> <i32 1, i32 2>
  %c = bitcast <2 x i32> %b to <8 x i8>
  ret <8 x i8> %c
}

; CHECK-LABEL: @lanes_of_casts(
; CHECK-NEXT: %1 = insertelement <2 x i8> %x, i8 %y, i32 0
; CHECK-NEXT: %c = sext <2 x i8> %1 to <2 x i32>
; CHECK-NEXT: ret <2 x i32> %c
define <2 x i32> @lanes_of_casts(<2 x i8> %x, i8 %y) {
  %a = sext <2 x i8> %x to <2 x i32>
  %b = sext i8 %y to i32
  %c = insertelement <2 x i32> %a, i32 %b, i32 0
  ret <2 x i32> %c
}

; CHECK-LABEL: @lanes_of_casts.not(
; CHECK-NEXT: %a = sext <2 x i8> %x to <2 x i32>
; CHECK-NEXT: %b = zext i8 %y to i32
; CHECK-NEXT: %c = insertelement <2 x i32> %a, i32 %b, i32 0
; CHECK-NEXT: ret <2 x i32> %c
define <2 x i32> @lanes_of_casts.not(<2 x i8> %x, i8 %y) {
  %a = sext <2 x i8> %x to <2 x i32>
  %b = zext i8 %y to i32
  %c = insertelement <2 x i32> %a, i32 %b, i32 0
  ret <2 x i32> %c
}
