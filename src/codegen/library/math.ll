; The arithmetic of stdlib.h, and the exact routines of math.h.

define i32 @abs(i32 %value) {
  %negative = icmp slt i32 %value, 0
  %negated = sub i32 0, %value
  %magnitude = select i1 %negative, i32 %negated, i32 %value
  ret i32 %magnitude
}

define i64 @llabs(i64 %value) {
  %negative = icmp slt i64 %value, 0
  %negated = sub i64 0, %value
  %magnitude = select i1 %negative, i64 %negated, i64 %value
  ret i64 %magnitude
}

define void @div(ptr sret({ i32, i32 }) %result, i32 %dividend, i32 %divisor) {
  %quotient = sdiv i32 %dividend, %divisor
  %remainder = srem i32 %dividend, %divisor
  %remainder.at = getelementptr i32, ptr %result, i32 1
  store i32 %quotient, ptr %result
  store i32 %remainder, ptr %remainder.at
  ret void
}

declare double @llvm.fabs.f64(double)

declare double @llvm.copysign.f64(double, double)

declare double @llvm.sqrt.f64(double)

declare double @llvm.minnum.f64(double, double)

declare double @llvm.maxnum.f64(double, double)

define double @fabs(double %value) {
  %magnitude = call double @llvm.fabs.f64(double %value)
  ret double %magnitude
}

define double @fmin(double %a, double %b) {
  %least = call double @llvm.minnum.f64(double %a, double %b)
  ret double %least
}

define double @fmax(double %a, double %b) {
  %greatest = call double @llvm.maxnum.f64(double %a, double %b)
  ret double %greatest
}

; Sets errno to EDOM, and gives a NaN.
define double @__irc_domain_error() {
  store i32 33, ptr @__irc_errno
  ret double 0x7FF8000000000000
}

; Gives `result`, which is neither zero nor infinite before it is rounded. If it has become so, errno is ERANGE.
define double @__irc_check_range(double %result) {
entry:
  %magnitude = call double @llvm.fabs.f64(double %result)
  %zero = fcmp oeq double %magnitude, 0.0
  %infinite = fcmp oeq double %magnitude, 0x7FF0000000000000
  %lost = or i1 %zero, %infinite
  br i1 %lost, label %complain, label %done
complain:
  store i32 34, ptr @__irc_errno
  br label %done
done:
  ret double %result
}

; Rounds a result to a float, with ERANGE if that makes it zero or infinite.
define float @__irc_narrow(double %wide) {
entry:
  %result = fptrunc double %wide to float
  %rounded = fpext float %result to double
  %inexact = fcmp one double %rounded, %wide
  br i1 %inexact, label %check, label %done
check:
  call double @__irc_check_range(double %rounded)
  br label %done
done:
  ret float %result
}

define double @sqrt(double %value) {
entry:
  %negative = fcmp olt double %value, 0.0
  br i1 %negative, label %refuse, label %compute
refuse:
  %nan = tail call double @__irc_domain_error()
  ret double %nan
compute:
  %root = call double @llvm.sqrt.f64(double %value)
  ret double %root
}

; A double has enough digits for the second rounding to be right.
define float @sqrtf(float %value) {
  %wide = fpext float %value to double
  %root = call double @sqrt(double %wide)
  %result = fptrunc double %root to float
  ret float %result
}

; Whether `value` is finite and not zero.
define i1 @__irc_is_ordinary(double %value) {
  %magnitude = call double @llvm.fabs.f64(double %value)
  %nonzero = fcmp ogt double %magnitude, 0.0
  %finite = fcmp olt double %magnitude, 0x7FF0000000000000
  %ordinary = and i1 %nonzero, %finite
  ret i1 %ordinary
}

define double @frexp(double %value, ptr %exponent.at) {
entry:
  store i32 0, ptr %exponent.at
  %ordinary = call i1 @__irc_is_ordinary(double %value)
  br i1 %ordinary, label %split, label %keep
split:
  ; 2^64 makes a subnormal number normal.
  %magnitude = call double @llvm.fabs.f64(double %value)
  %subnormal = fcmp olt double %magnitude, 0x0010000000000000
  %factor = select i1 %subnormal, double 0x43F0000000000000, double 1.0
  %bias = select i1 %subnormal, i32 1086, i32 1022
  %normal = fmul double %value, %factor
  %bits = bitcast double %normal to i64
  %top = lshr i64 %bits, 52
  %top.word = trunc i64 %top to i32
  %biased = and i32 %top.word, 2047
  %exponent = sub i32 %biased, %bias
  store i32 %exponent, ptr %exponent.at
  %bare = and i64 %bits, u0x800fffffffffffff
  %halved = or i64 %bare, u0x3fe0000000000000
  %fraction = bitcast i64 %halved to double
  ret double %fraction
keep:
  ret double %value
}

define float @frexpf(float %value, ptr %exponent.at) {
  %wide = fpext float %value to double
  %fraction = call double @frexp(double %wide, ptr %exponent.at)
  %result = fptrunc double %fraction to float
  ret float %result
}

declare i32 @llvm.sadd.sat.i32(i32, i32)

define double @ldexp(double %value, i32 %power) {
entry:
  %exponent.at = alloca i32
  %ordinary = call i1 @__irc_is_ordinary(double %value)
  br i1 %ordinary, label %scale, label %keep
scale:
  %fraction = call double @frexp(double %value, ptr %exponent.at)
  %exponent = load i32, ptr %exponent.at
  %total = call i32 @llvm.sadd.sat.i32(i32 %exponent, i32 %power)
  %scaled = call double @__irc_scale(double %fraction, i32 %total)
  %result = call double @__irc_check_range(double %scaled)
  ret double %result
keep:
  ret double %value
}

define float @ldexpf(float %value, i32 %power) {
  %wide = fpext float %value to double
  %scaled = call double @ldexp(double %wide, i32 %power)
  %result = call float @__irc_narrow(double %scaled)
  ret float %result
}
