; The exact functions of libm that `frem` and the rounding intrinsics become.

declare double @llvm.fabs.f64(double)

declare double @llvm.copysign.f64(double, double)

; From 2^52 up every double is whole, so adding that much rounds to the nearest.
define double @rint(double %value) {
  %magnitude = call double @llvm.fabs.f64(double %value)
  %raised = fadd double %magnitude, 0x4330000000000000
  %rounded = fsub double %raised, 0x4330000000000000
  %small = fcmp olt double %magnitude, 0x4330000000000000
  %whole = select i1 %small, double %rounded, double %magnitude
  %result = call double @llvm.copysign.f64(double %whole, double %value)
  ret double %result
}

define double @floor(double %value) {
  %nearest = call double @rint(double %value)
  %above = fcmp ogt double %nearest, %value
  %lower = fsub double %nearest, 1.0
  %result = select i1 %above, double %lower, double %nearest
  ret double %result
}

define double @ceil(double %value) {
  %negated = fneg double %value
  %floored = call double @floor(double %negated)
  %whole = fneg double %floored
  %result = call double @llvm.copysign.f64(double %whole, double %value)
  ret double %result
}

define double @trunc(double %value) {
  %magnitude = call double @llvm.fabs.f64(double %value)
  %whole = call double @floor(double %magnitude)
  %result = call double @llvm.copysign.f64(double %whole, double %value)
  ret double %result
}

define double @round(double %value) {
  %magnitude = call double @llvm.fabs.f64(double %value)
  %lower = call double @floor(double %magnitude)
  %fraction = fsub double %magnitude, %lower
  %up = fcmp oge double %fraction, 0.5
  %upper = fadd double %lower, 1.0
  %whole = select i1 %up, double %upper, double %lower
  %result = call double @llvm.copysign.f64(double %whole, double %value)
  ret double %result
}

define double @nearbyint(double %value) {
  %result = call double @rint(double %value)
  ret double %result
}

define double @roundeven(double %value) {
  %result = call double @rint(double %value)
  ret double %result
}

define double @fmin(double %a, double %b) {
  %better = fcmp olt double %a, %b
  %b.is.nan = fcmp uno double %b, %b
  %first = or i1 %better, %b.is.nan
  %result = select i1 %first, double %a, double %b
  ret double %result
}

define double @fmax(double %a, double %b) {
  %better = fcmp ogt double %a, %b
  %b.is.nan = fcmp uno double %b, %b
  %first = or i1 %better, %b.is.nan
  %result = select i1 %first, double %a, double %b
  ret double %result
}

; Long division: subtracting b * 2^n from a value less than twice that is exact.
define double @fmod(double %a, double %b) {
entry:
  %dividend = call double @llvm.fabs.f64(double %a)
  %divisor = call double @llvm.fabs.f64(double %b)
  %finite = fcmp olt double %dividend, 0x7FF0000000000000
  %nonzero = fcmp ogt double %divisor, 0.0
  %defined = and i1 %finite, %nonzero
  br i1 %defined, label %raise, label %undefined
raise:
  %largest = phi double [ %divisor, %entry ], [ %doubled, %raise ]
  %doubled = fadd double %largest, %largest
  %fits = fcmp ole double %doubled, %dividend
  br i1 %fits, label %raise, label %subtract
subtract:
  %rest = phi double [ %dividend, %raise ], [ %less, %subtract ]
  %step = phi double [ %largest, %raise ], [ %halved, %subtract ]
  %enough = fcmp oge double %rest, %step
  %difference = fsub double %rest, %step
  %less = select i1 %enough, double %difference, double %rest
  %halved = fmul double %step, 0.5
  %more = fcmp ogt double %step, %divisor
  br i1 %more, label %subtract, label %done
done:
  %result = call double @llvm.copysign.f64(double %less, double %a)
  ret double %result
undefined:
  ret double 0x7FF8000000000000
}

define float @rintf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @rint(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @floorf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @floor(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @ceilf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @ceil(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @truncf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @trunc(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @roundf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @round(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @nearbyintf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @nearbyint(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @roundevenf(float %value) {
  %wide = fpext float %value to double
  %exact = call double @roundeven(double %wide)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @fminf(float %a, float %b) {
  %wide.a = fpext float %a to double
  %wide.b = fpext float %b to double
  %exact = call double @fmin(double %wide.a, double %wide.b)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @fmaxf(float %a, float %b) {
  %wide.a = fpext float %a to double
  %wide.b = fpext float %b to double
  %exact = call double @fmax(double %wide.a, double %wide.b)
  %result = fptrunc double %exact to float
  ret float %result
}

define float @fmodf(float %a, float %b) {
  %wide.a = fpext float %a to double
  %wide.b = fpext float %b to double
  %exact = call double @fmod(double %wide.a, double %wide.b)
  %result = fptrunc double %exact to float
  ret float %result
}
