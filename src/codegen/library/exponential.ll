; pow, exp and log, and their kin.
;
; They compute with pairs of doubles that stand for their sum, and keep about 75 bits. So a result is the nearest double
; unless it is all but halfway between two, or subnormal.

; a + b, exactly.
define [2 x double] @__irc_exact_sum(double %a, double %b) {
  %sum = fadd double %a, %b
  %b.part = fsub double %sum, %a
  %a.part = fsub double %sum, %b.part
  %a.lost = fsub double %a, %a.part
  %b.lost = fsub double %b, %b.part
  %lost = fadd double %a.lost, %b.lost
  %high = insertvalue [2 x double] poison, double %sum, 0
  %pair = insertvalue [2 x double] %high, double %lost, 1
  ret [2 x double] %pair
}

define [2 x double] @__irc_pair_sum([2 x double] %a, [2 x double] %b) {
  %a.high = extractvalue [2 x double] %a, 0
  %a.low = extractvalue [2 x double] %a, 1
  %b.high = extractvalue [2 x double] %b, 0
  %b.low = extractvalue [2 x double] %b, 1
  %highs = call [2 x double] @__irc_exact_sum(double %a.high, double %b.high)
  %high = extractvalue [2 x double] %highs, 0
  %lost = extractvalue [2 x double] %highs, 1
  %lows = fadd double %a.low, %b.low
  %low = fadd double %lost, %lows
  %sum = call [2 x double] @__irc_exact_sum(double %high, double %low)
  ret [2 x double] %sum
}

; Dekker's method: 2^27 + 1 splits each high part into halves, whose products are exact.
define [2 x double] @__irc_pair_product([2 x double] %a, [2 x double] %b) {
  %a.high = extractvalue [2 x double] %a, 0
  %a.low = extractvalue [2 x double] %a, 1
  %b.high = extractvalue [2 x double] %b, 0
  %b.low = extractvalue [2 x double] %b, 1
  %a.spread = fmul double %a.high, 134217729.0
  %a.excess = fsub double %a.spread, %a.high
  %a.top = fsub double %a.spread, %a.excess
  %a.rest = fsub double %a.high, %a.top
  %b.spread = fmul double %b.high, 134217729.0
  %b.excess = fsub double %b.spread, %b.high
  %b.top = fsub double %b.spread, %b.excess
  %b.rest = fsub double %b.high, %b.top
  %high = fmul double %a.high, %b.high
  %tops = fmul double %a.top, %b.top
  %top.rest = fmul double %a.top, %b.rest
  %rest.top = fmul double %a.rest, %b.top
  %rests = fmul double %a.rest, %b.rest
  %lost.1 = fsub double %tops, %high
  %lost.2 = fadd double %lost.1, %top.rest
  %lost.3 = fadd double %lost.2, %rest.top
  %lost = fadd double %lost.3, %rests
  %high.low = fmul double %a.high, %b.low
  %low.high = fmul double %a.low, %b.high
  %crossed = fadd double %high.low, %low.high
  %low = fadd double %lost, %crossed
  %product = call [2 x double] @__irc_exact_sum(double %high, double %low)
  ret [2 x double] %product
}

; A pair times a double.
define [2 x double] @__irc_pair_times([2 x double] %a, double %factor) {
  %b = insertvalue [2 x double] zeroinitializer, double %factor, 0
  %product = call [2 x double] @__irc_pair_product([2 x double] %a, [2 x double] %b)
  ret [2 x double] %product
}

; A pair plus a double.
define [2 x double] @__irc_pair_plus([2 x double] %a, double %addend) {
  %b = insertvalue [2 x double] zeroinitializer, double %addend, 0
  %sum = call [2 x double] @__irc_pair_sum([2 x double] %a, [2 x double] %b)
  ret [2 x double] %sum
}

; e^x - 1 for |x| < 0.7. Taylor's series gives it for s = x / 1024, and e^2s - 1 = (e^s - 1)(e^s - 1 + 2).
define [2 x double] @__irc_exp_minus_one([2 x double] %x) {
entry:
  %small = call [2 x double] @__irc_pair_times([2 x double] %x, double 0x3F50000000000000)
  %s = extractvalue [2 x double] %small, 0
  br label %series
series:
  ; The terms from s^3 on need only a double. Divided by s^2 / 2, they are s/3 (1 + s/4 (1 + ...)).
  %n = phi i32 [ 8, %entry ], [ %lower, %series ]
  %inner = phi double [ 0.0, %entry ], [ %tail, %series ]
  %divisor = sitofp i32 %n to double
  %ratio = fdiv double %s, %divisor
  %bracket = fadd double %inner, 1.0
  %tail = fmul double %ratio, %bracket
  %lower = sub i32 %n, 1
  %summed = icmp eq i32 %lower, 2
  br i1 %summed, label %start, label %series
start:
  %half.tail = fmul double %tail, 0.5
  %factor = call [2 x double] @__irc_exact_sum(double 0.5, double %half.tail)
  %square = call [2 x double] @__irc_pair_product([2 x double] %small, [2 x double] %small)
  %higher = call [2 x double] @__irc_pair_product([2 x double] %square, [2 x double] %factor)
  %first = call [2 x double] @__irc_pair_sum([2 x double] %small, [2 x double] %higher)
  br label %double
double:
  %left = phi i32 [ 10, %start ], [ %fewer, %double ]
  %before = phi [2 x double] [ %first, %start ], [ %after, %double ]
  %raised = call [2 x double] @__irc_pair_plus([2 x double] %before, double 2.0)
  %after = call [2 x double] @__irc_pair_product([2 x double] %before, [2 x double] %raised)
  %fewer = sub i32 %left, 1
  %finished = icmp eq i32 %fewer, 0
  br i1 %finished, label %done, label %double
done:
  ret [2 x double] %after
}

; e^(x y), for a `y` that is finite. It is 2^k e^r, where r is what k times log 2 leaves of x y.
define double @__irc_exp_of_product([2 x double] %x, double %y) {
entry:
  %x.high = extractvalue [2 x double] %x, 0
  %estimate = fmul double %x.high, %y
  %size = call double @llvm.fabs.f64(double %estimate)
  %moderate = fcmp olt double %size, 800.0
  br i1 %moderate, label %compute, label %extreme
extreme:
  %grows = fcmp ogt double %estimate, 0.0
  %limit = select i1 %grows, double 0x7FF0000000000000, double 0.0
  br label %done
compute:
  %product = call [2 x double] @__irc_pair_times([2 x double] %x, double %y)
  %doublings = fmul double %estimate, 0x3FF71547652B82FE
  %k = fptosi double %doublings to i32
  %minus.k = sub i32 0, %k
  %times = sitofp i32 %minus.k to double
  %taken = call [2 x double] @__irc_pair_times([2 x double] [double 0x3FE62E42FEFA39EF, double 0x3C7ABC9E3B39803F], double %times)
  %r = call [2 x double] @__irc_pair_sum([2 x double] %product, [2 x double] %taken)
  %growth = call [2 x double] @__irc_exp_minus_one([2 x double] %r)
  %whole = call [2 x double] @__irc_pair_plus([2 x double] %growth, double 1.0)
  %rounded = extractvalue [2 x double] %whole, 0
  %scaled = call double @__irc_scale(double %rounded, i32 %k)
  br label %done
done:
  %power = phi double [ %limit, %extreme ], [ %scaled, %compute ]
  %result = call double @__irc_check_range(double %power)
  ret double %result
}

; The base whose logarithm is `log`, to the power `y`.
define double @__irc_exponential([2 x double] %log, double %y) {
entry:
  %size = call double @llvm.fabs.f64(double %y)
  %finite = fcmp olt double %size, 0x7FF0000000000000
  br i1 %finite, label %compute, label %limit
compute:
  %power = call double @__irc_exp_of_product([2 x double] %log, double %y)
  ret double %power
limit:
  %vanishes = fcmp olt double %y, 0.0
  %result = select i1 %vanishes, double 0.0, double %y
  ret double %result
}

define double @exp(double %y) {
  %power = call double @__irc_exponential([2 x double] [double 1.0, double 0.0], double %y)
  ret double %power
}

; Optimisers turn pow(2, y) into this, and pow(10, y) into the next.
define double @exp2(double %y) {
  %power = call double @__irc_exponential([2 x double] [double 0x3FE62E42FEFA39EF, double 0x3C7ABC9E3B39803F], double %y)
  ret double %power
}

define double @exp10(double %y) {
  %power = call double @__irc_exponential([2 x double] [double 0x40026BB1BBB55516, double 0xBCAF48AD494EA3E9], double %y)
  ret double %power
}

; The logarithm of a positive, finite `x`, which is 2^k m with m within a factor of the root of 2 from 1. A series gives
; a first g for log m. Then m e^-g - 1 is so small that it is its own logarithm, and so what g lacks.
define [2 x double] @__irc_pair_log(double %x) {
entry:
  %exponent.at = alloca i32
  %fraction = call double @frexp(double %x, ptr %exponent.at)
  %exponent = load i32, ptr %exponent.at
  %low = fcmp olt double %fraction, 0x3FE6A09E667F3BCD
  %doubled = fadd double %fraction, %fraction
  %m = select i1 %low, double %doubled, double %fraction
  %borrowed = zext i1 %low to i32
  %k = sub i32 %exponent, %borrowed
  %below = fsub double %m, 1.0
  %above = fadd double %m, 1.0
  %z = fdiv double %below, %above
  %z.squared = fmul double %z, %z
  br label %series
series:
  ; log m = z (2 + 2 z^2 / 3 + 2 z^4 / 5 + ...)
  %n = phi i32 [ 21, %entry ], [ %lower, %series ]
  %inner = phi double [ 0.0, %entry ], [ %sum, %series ]
  %divisor = sitofp i32 %n to double
  %term = fdiv double 2.0, %divisor
  %later = fmul double %inner, %z.squared
  %sum = fadd double %term, %later
  %lower = sub i32 %n, 2
  %summed = icmp slt i32 %lower, 0
  br i1 %summed, label %refine, label %series
refine:
  %g = fmul double %z, %sum
  %minus.g = fneg double %g
  %back = insertvalue [2 x double] zeroinitializer, double %minus.g, 0
  %shrinking = call [2 x double] @__irc_exp_minus_one([2 x double] %back)
  %lost = call [2 x double] @__irc_pair_times([2 x double] %shrinking, double %m)
  %lacking = call [2 x double] @__irc_pair_plus([2 x double] %lost, double %below)
  %of.m = call [2 x double] @__irc_pair_plus([2 x double] %lacking, double %g)
  %times = sitofp i32 %k to double
  %of.power = call [2 x double] @__irc_pair_times([2 x double] [double 0x3FE62E42FEFA39EF, double 0x3C7ABC9E3B39803F], double %times)
  %log = call [2 x double] @__irc_pair_sum([2 x double] %of.power, [2 x double] %of.m)
  ret [2 x double] %log
}

; The logarithm of `x` times `factor`.
define double @__irc_logarithm(double %x, [2 x double] %factor) {
entry:
  %negative = fcmp olt double %x, 0.0
  br i1 %negative, label %refuse, label %classify
refuse:
  %nan = call double @__irc_domain_error()
  ret double %nan
classify:
  %ordinary = call i1 @__irc_is_ordinary(double %x)
  br i1 %ordinary, label %compute, label %special
compute:
  %log = call [2 x double] @__irc_pair_log(double %x)
  %product = call [2 x double] @__irc_pair_product([2 x double] %log, [2 x double] %factor)
  %result = extractvalue [2 x double] %product, 0
  ret double %result
special:
  %zero = fcmp oeq double %x, 0.0
  br i1 %zero, label %pole, label %keep
pole:
  store i32 34, ptr @__irc_errno
  ret double 0xFFF0000000000000
keep:
  ret double %x
}

define double @log(double %x) {
  %result = call double @__irc_logarithm(double %x, [2 x double] [double 1.0, double 0.0])
  ret double %result
}

define double @log2(double %x) {
  %result = call double @__irc_logarithm(double %x, [2 x double] [double 0x3FF71547652B82FE, double 0x3C7777D0FFDA0D24])
  ret double %result
}

define double @log10(double %x) {
  %result = call double @__irc_logarithm(double %x, [2 x double] [double 0x3FDBCB7B1526E50E, double 0x3C695355BAAAFAD3])
  ret double %result
}

; Whether `size`, which is not negative, is a whole number or infinite. From 2^52 on, a double has no fraction.
define i1 @__irc_is_whole(double %size) {
  %raised = fadd double %size, 0x4330000000000000
  %rounded = fsub double %raised, 0x4330000000000000
  %same = fcmp oeq double %rounded, %size
  %large = fcmp oge double %size, 0x4330000000000000
  %whole = or i1 %same, %large
  ret i1 %whole
}

; x^n by squaring, which is quick, and exact as long as a pair holds the result.
define double @__irc_small_power(double %x, i32 %n) {
entry:
  %first = insertvalue [2 x double] zeroinitializer, double %x, 0
  br label %test
test:
  %square = phi [2 x double] [ %first, %entry ], [ %next.square, %again ]
  %before = phi [2 x double] [ [double 1.0, double 0.0], %entry ], [ %power, %again ]
  %bits = phi i32 [ %n, %entry ], [ %rest, %again ]
  %odd = trunc i32 %bits to i1
  br i1 %odd, label %multiply, label %shift
multiply:
  %product = call [2 x double] @__irc_pair_product([2 x double] %before, [2 x double] %square)
  br label %shift
shift:
  %power = phi [2 x double] [ %before, %test ], [ %product, %multiply ]
  %rest = lshr i32 %bits, 1
  %finished = icmp eq i32 %rest, 0
  br i1 %finished, label %done, label %again
again:
  %next.square = call [2 x double] @__irc_pair_product([2 x double] %square, [2 x double] %square)
  br label %test
done:
  %result = extractvalue [2 x double] %power, 0
  ret double %result
}

; x^y, for an `x` that is not negative. Neither is a NaN, and `y` is not zero.
define double @__irc_power(double %x, double %y, i1 %y.whole) {
entry:
  %exponent.at = alloca i32
  %one = fcmp oeq double %x, 1.0
  br i1 %one, label %keep, label %classify
keep:
  ret double 1.0
classify:
  %x.ordinary = call i1 @__irc_is_ordinary(double %x)
  %y.ordinary = call i1 @__irc_is_ordinary(double %y)
  %ordinary = and i1 %x.ordinary, %y.ordinary
  %y.positive = fcmp ogt double %y, 0.0
  br i1 %ordinary, label %measure, label %limit
limit:
  %x.large = fcmp ogt double %x, 1.0
  %grows = icmp eq i1 %x.large, %y.positive
  %x.zero = fcmp oeq double %x, 0.0
  %divides = and i1 %x.zero, %grows
  %is.pole = and i1 %divides, %y.ordinary
  br i1 %is.pole, label %pole, label %extreme
pole:
  store i32 34, ptr @__irc_errno
  br label %extreme
extreme:
  %bound = select i1 %grows, double 0x7FF0000000000000, double 0.0
  ret double %bound
measure:
  ; Squaring is safe while the result is between 2^-900 and 2^900.
  call double @frexp(double %x, ptr %exponent.at)
  %exponent = load i32, ptr %exponent.at
  %distance = call i32 @abs(i32 %exponent)
  %most = add i32 %distance, 1
  %per.factor = sitofp i32 %most to double
  %bits = fmul double %per.factor, %y
  %moderate = fcmp olt double %bits, 900.0
  %counts = and i1 %y.whole, %y.positive
  %small = and i1 %counts, %moderate
  br i1 %small, label %square, label %general
square:
  %n = fptosi double %y to i32
  %product = call double @__irc_small_power(double %x, i32 %n)
  ret double %product
general:
  %log = call [2 x double] @__irc_pair_log(double %x)
  %power = call double @__irc_exp_of_product([2 x double] %log, double %y)
  ret double %power
}

define double @pow(double %x, double %y) {
entry:
  %x.one = fcmp oeq double %x, 1.0
  %y.zero = fcmp oeq double %y, 0.0
  %trivial = or i1 %x.one, %y.zero
  br i1 %trivial, label %one, label %check
one:
  ret double 1.0
check:
  %unordered = fcmp uno double %x, %y
  br i1 %unordered, label %nan, label %classify
nan:
  ret double 0x7FF8000000000000
classify:
  %x.size = call double @llvm.fabs.f64(double %x)
  %y.size = call double @llvm.fabs.f64(double %y)
  %whole = call i1 @__irc_is_whole(double %y.size)
  %x.negative = fcmp olt double %x, 0.0
  %x.finite = fcmp olt double %x.size, 0x7FF0000000000000
  %needs.whole = and i1 %x.negative, %x.finite
  %undefined = icmp ugt i1 %needs.whole, %whole
  br i1 %undefined, label %refuse, label %compute
refuse:
  %none = call double @__irc_domain_error()
  ret double %none
compute:
  %half = fmul double %y.size, 0.5
  %even = call i1 @__irc_is_whole(double %half)
  %odd = icmp ugt i1 %whole, %even
  %size = call double @__irc_power(double %x.size, double %y, i1 %whole)
  %signed = call double @llvm.copysign.f64(double %size, double %x)
  %result = select i1 %odd, double %signed, double %size
  ret double %result
}
