; The libgcc routines that MIPS32 code calls, over irc's own, which take and return floats as integers.

define i64 @__divdi3(i64 %a, i64 %b) {
  %result = call i64 @__irc_divdi3(i64 %a, i64 %b)
  ret i64 %result
}

define i64 @__moddi3(i64 %a, i64 %b) {
  %result = call i64 @__irc_moddi3(i64 %a, i64 %b)
  ret i64 %result
}

define i64 @__udivdi3(i64 %a, i64 %b) {
  %result = call i64 @__irc_udivdi3(i64 %a, i64 %b)
  ret i64 %result
}

define i64 @__umoddi3(i64 %a, i64 %b) {
  %result = call i64 @__irc_umoddi3(i64 %a, i64 %b)
  ret i64 %result
}

define float @__floatdisf(i64 %value) {
  %bits = call i32 @__irc_floatdisf(i64 %value)
  %result = bitcast i32 %bits to float
  ret float %result
}

define float @__floatundisf(i64 %value) {
  %bits = call i32 @__irc_floatundisf(i64 %value)
  %result = bitcast i32 %bits to float
  ret float %result
}

define i64 @__fixsfdi(float %value) {
  %bits = bitcast float %value to i32
  %result = call i64 @__irc_fixsfdi(i32 %bits)
  ret i64 %result
}

define i64 @__fixunssfdi(float %value) {
  %bits = bitcast float %value to i32
  %result = call i64 @__irc_fixunssfdi(i32 %bits)
  ret i64 %result
}

define float @__powisf2(float %base, i32 %power) {
  %base.bits = bitcast float %base to i32
  %bits = call i32 @__irc_powisf2(i32 %base.bits, i32 %power)
  %result = bitcast i32 %bits to float
  ret float %result
}

define double @__floatdidf(i64 %value) {
  %bits = call i64 @__irc_floatdidf(i64 %value)
  %result = bitcast i64 %bits to double
  ret double %result
}

define double @__floatundidf(i64 %value) {
  %bits = call i64 @__irc_floatundidf(i64 %value)
  %result = bitcast i64 %bits to double
  ret double %result
}

define i64 @__fixdfdi(double %value) {
  %bits = bitcast double %value to i64
  %result = call i64 @__irc_fixdfdi(i64 %bits)
  ret i64 %result
}

define i64 @__fixunsdfdi(double %value) {
  %bits = bitcast double %value to i64
  %result = call i64 @__irc_fixunsdfdi(i64 %bits)
  ret i64 %result
}

define double @__powidf2(double %base, i32 %power) {
  %base.bits = bitcast double %base to i64
  %bits = call i64 @__irc_powidf2(i64 %base.bits, i32 %power)
  %result = bitcast i64 %bits to double
  ret double %result
}
