; RUN: irc-opt -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-p1:32:32-i64:64-n8:16:32:64"

; CHECK-LABEL: @logic_of_bitcasts(
; CHECK-NEXT: %1 = xor i32 %x, %y
; CHECK-NEXT: %c = bitcast i32 %1 to <2 x i16>
; CHECK-NEXT: ret <2 x i16> %c
define <2 x i16> @logic_of_bitcasts(i32 %x, i32 %y) {
  %a = bitcast i32 %x to <2 x i16>
  %b = bitcast i32 %y to <2 x i16>
  %c = xor <2 x i16> %a, %b
  ret <2 x i16> %c
}

; CHECK-LABEL: @logic_of_bitcasts.not(
; CHECK-NEXT: %a = bitcast i32 %x to <2 x i16>
; CHECK-NEXT: %b = bitcast i32 %y to <2 x i16>
; CHECK-NEXT: %c = add <2 x i16> %a, %b
; CHECK-NEXT: ret <2 x i16> %c
define <2 x i16> @logic_of_bitcasts.not(i32 %x, i32 %y) {
  %a = bitcast i32 %x to <2 x i16>
  %b = bitcast i32 %y to <2 x i16>
  %c = add <2 x i16> %a, %b
  ret <2 x i16> %c
}

; CHECK-LABEL: @bitcast_of_logic(
; CHECK-NEXT: %c = and <4 x i8> %x, splat (i8 15)
; CHECK-NEXT: ret <4 x i8> %c
define <4 x i8> @bitcast_of_logic(<4 x i8> %x) {
  %a = bitcast <4 x i8> %x to i32
  %b = and i32 %a, 252645135
  %c = bitcast i32 %b to <4 x i8>
  ret <4 x i8> %c
}

; CHECK-LABEL: @bitcast_of_logic.not(
; CHECK-NEXT: %a = bitcast <4 x i8> %x to i32
; CHECK-NEXT: %b = add i32 %a, 252645135
; CHECK-NEXT: %c = bitcast i32 %b to <4 x i8>
; CHECK-NEXT: ret <4 x i8> %c
define <4 x i8> @bitcast_of_logic.not(<4 x i8> %x) {
  %a = bitcast <4 x i8> %x to i32
  %b = add i32 %a, 252645135
  %c = bitcast i32 %b to <4 x i8>
  ret <4 x i8> %c
}

; CHECK-LABEL: @sign_bit_logic(
; CHECK-NEXT: %c = fneg float %x
; CHECK-NEXT: ret float %c
define float @sign_bit_logic(float %x) {
  %a = bitcast float %x to i32
  %b = xor i32 %a, -2147483648
  %c = bitcast i32 %b to float
  ret float %c
}

; CHECK-LABEL: @sign_bit_logic.not(
; CHECK-NEXT: %a = bitcast float %x to i32
; CHECK-NEXT: %b = xor i32 %a, 1073741824
; CHECK-NEXT: %c = bitcast i32 %b to float
; CHECK-NEXT: ret float %c
define float @sign_bit_logic.not(float %x) {
  %a = bitcast float %x to i32
  %b = xor i32 %a, 1073741824
  %c = bitcast i32 %b to float
  ret float %c
}

; CHECK-LABEL: @single_lane(
; CHECK-NEXT: %a = extractelement <1 x i32> %x, i64 0
; CHECK-NEXT: ret i32 %a
define i32 @single_lane(<1 x i32> %x) {
  %a = bitcast <1 x i32> %x to i32
  ret i32 %a
}

; CHECK-LABEL: @single_lane.not(
; CHECK-NEXT: %a = bitcast <2 x i16> %x to i32
; CHECK-NEXT: ret i32 %a
define i32 @single_lane.not(<2 x i16> %x) {
  %a = bitcast <2 x i16> %x to i32
  ret i32 %a
}

; CHECK-LABEL: @bitcast_of_shuffle(
; CHECK-NEXT: %c = shufflevector <2 x i32> %x, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
; CHECK-NEXT: ret <2 x i32> %c
define <2 x i32> @bitcast_of_shuffle(<2 x i32> %x) {
  %a = bitcast <2 x i32> %x to <4 x i16>
  %b = shufflevector <4 x i16> %a, <4 x i16> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  %c = bitcast <4 x i16> %b to <2 x i32>
  ret <2 x i32> %c
}

; CHECK-LABEL: @bitcast_of_shuffle.not(
; CHECK-NEXT: %a = bitcast <2 x i32> %x to <4 x i16>
; CHECK-NEXT: %b = shufflevector <4 x i16> %a, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 0, i32 1>
; CHECK-NEXT: %c = bitcast <4 x i16> %b to <2 x i32>
; CHECK-NEXT: ret <2 x i32> %c
define <2 x i32> @bitcast_of_shuffle.not(<2 x i32> %x) {
  %a = bitcast <2 x i32> %x to <4 x i16>
  %b = shufflevector <4 x i16> %a, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 0, i32 1>
  %c = bitcast <4 x i16> %b to <2 x i32>
  ret <2 x i32> %c
}

; CHECK-LABEL: @all_lanes_equal(
; CHECK-NEXT: %1 = bitcast <4 x i1> %x to i4
; CHECK-NEXT: %c = icmp eq i4 %1, -1
; CHECK-NEXT: ret i1 %c
define i1 @all_lanes_equal(<4 x i1> %x) {
  %a = sext <4 x i1> %x to <4 x i8>
  %b = bitcast <4 x i8> %a to i32
  %c = icmp eq i32 %b, -1
  ret i1 %c
}

; CHECK-LABEL: @all_lanes_equal.not(
; CHECK-NEXT: %a = sext <4 x i1> %x to <4 x i8>
; CHECK-NEXT: %b = bitcast <4 x i8> %a to i32
; CHECK-NEXT: %c = icmp eq i32 %b, 255
; CHECK-NEXT: ret i1 %c
define i1 @all_lanes_equal.not(<4 x i1> %x) {
  %a = sext <4 x i1> %x to <4 x i8>
  %b = bitcast <4 x i8> %a to i32
  %c = icmp eq i32 %b, 255
  ret i1 %c
}

; CHECK-LABEL: @sign_of_resized_float(
; CHECK-NEXT: %1 = bitcast float %x to i32
; CHECK-NEXT: %c = icmp slt i32 %1, 0
; CHECK-NEXT: ret i1 %c
define i1 @sign_of_resized_float(float %x) {
  %a = fpext float %x to double
  %b = bitcast double %a to i64
  %c = icmp slt i64 %b, 0
  ret i1 %c
}

; CHECK-LABEL: @sign_of_resized_float.not(
; CHECK-NEXT: %a = fpext float %x to double
; CHECK-NEXT: %b = bitcast double %a to i64
; CHECK-NEXT: %c = icmp eq i64 %b, 0
; CHECK-NEXT: ret i1 %c
define i1 @sign_of_resized_float.not(float %x) {
  %a = fpext float %x to double
  %b = bitcast double %a to i64
  %c = icmp eq i64 %b, 0
  ret i1 %c
}

; CHECK-LABEL: @whole_of_single_lane(
; CHECK-NEXT: %b = bitcast double %x to i64
; CHECK-NEXT: ret i64 %b
define i64 @whole_of_single_lane(double %x) {
  %a = bitcast double %x to <1 x i64>
  %b = extractelement <1 x i64> %a, i32 0
  ret i64 %b
}

; CHECK-LABEL: @whole_of_single_lane.not(
; CHECK-NEXT: %a = bitcast <4 x i16> %x to <2 x i32>
; CHECK-NEXT: %b = extractelement <2 x i32> %a, i32 0
; CHECK-NEXT: ret i32 %b
define i32 @whole_of_single_lane.not(<4 x i16> %x) {
  %a = bitcast <4 x i16> %x to <2 x i32>
  %b = extractelement <2 x i32> %a, i32 0
  ret i32 %b
}

; CHECK-LABEL: @reversed_bytes(
; CHECK-NEXT: %c = call i32 @llvm.bswap.i32(i32 %x)
; CHECK-NEXT: ret i32 %c
define i32 @reversed_bytes(i32 %x) {
  %a = bitcast i32 %x to <4 x i8>
  %b = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %c = bitcast <4 x i8> %b to i32
  ret i32 %c
}

; CHECK-LABEL: @reversed_bytes.not(
; CHECK-NEXT: %a = bitcast i32 %x to <4 x i8>
; CHECK-NEXT: %b = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 3, i32 1, i32 2, i32 0>
; CHECK-NEXT: %c = bitcast <4 x i8> %b to i32
; CHECK-NEXT: ret i32 %c
define i32 @reversed_bytes.not(i32 %x) {
  %a = bitcast i32 %x to <4 x i8>
  %b = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> <i32 3, i32 1, i32 2, i32 0>
  %c = bitcast <4 x i8> %b to i32
  ret i32 %c
}

; CHECK-LABEL: @sign_from_other_float(
; CHECK-NEXT: %f = call half @llvm.copysign.f16(half %x, half %y)
; CHECK-NEXT: ret half %f
define half @sign_from_other_float(half %x, half %y) {
  %a = bitcast half %x to i16
  %b = bitcast half %y to i16
  %c = and i16 %a, 32767
  %d = and i16 %b, -32768
  %e = or i16 %c, %d
  %f = bitcast i16 %e to half
  ret half %f
}

; CHECK-LABEL: @sign_from_other_float.not(
; CHECK-NEXT: %a = bitcast half %x to i16
; CHECK-NEXT: %b = bitcast half %y to i16
; CHECK-NEXT: %c = and i16 %a, 16383
; CHECK-NEXT: %d = and i16 %b, -32768
; CHECK-NEXT: %e = or i16 %c, %d
; CHECK-NEXT: %f = bitcast i16 %e to half
; CHECK-NEXT: ret half %f
define half @sign_from_other_float.not(half %x, half %y) {
  %a = bitcast half %x to i16
  %b = bitcast half %y to i16
  %c = and i16 %a, 16383
  %d = and i16 %b, -32768
  %e = or i16 %c, %d
  %f = bitcast i16 %e to half
  ret half %f
}

; CHECK-LABEL: @constant_with_sign(
; CHECK-NEXT: %c = call float @llvm.copysign.f32(float 1.000000e+00, float %x)
; CHECK-NEXT: ret float %c
define float @constant_with_sign(float %x) {
  %a = bitcast float %x to i32
  %b = icmp slt i32 %a, 0
  %c = select i1 %b, float -1.0, float 1.0
  ret float %c
}

; CHECK-LABEL: @constant_with_sign.not(
; CHECK-NEXT: %a = bitcast float %x to i32
; CHECK-NEXT: %b = icmp slt i32 %a, 0
; CHECK-NEXT: %c = select i1 %b, float -2.000000e+00, float 1.000000e+00
; CHECK-NEXT: ret float %c
define float @constant_with_sign.not(float %x) {
  %a = bitcast float %x to i32
  %b = icmp slt i32 %a, 0
  %c = select i1 %b, float -2.0, float 1.0
  ret float %c
}

; CHECK-LABEL: @compare_of_splat(
; CHECK-NEXT: %1 = extractelement <2 x i8> %x, i64 0
; CHECK-NEXT: %c = icmp eq i8 %1, 1
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_splat(<2 x i8> %x) {
  %a = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> zeroinitializer
  %b = bitcast <2 x i8> %a to i16
  %c = icmp eq i16 %b, 257
  ret i1 %c
}

; CHECK-LABEL: @compare_of_splat.not(
; CHECK-NEXT: %a = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> zeroinitializer
; CHECK-NEXT: %b = bitcast <2 x i8> %a to i16
; CHECK-NEXT: %c = icmp eq i16 %b, 258
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_splat.not(<2 x i8> %x) {
  %a = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> zeroinitializer
  %b = bitcast <2 x i8> %a to i16
  %c = icmp eq i16 %b, 258
  ret i1 %c
}
