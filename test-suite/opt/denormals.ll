; No fold takes a subnormal number at its value in a function that may flush it.
; REQUIRES: x86-64, z3
; RUN: irc-opt -O2 -verify-each --prove --prove-timeout=100 %s -o %t.ll 2>&1 | irc-filecheck %s --check-prefix=PROOFS
; RUN: irc-filecheck %s < %t.ll
; RUN: run-on x86-64 %s --exit=7
; RUN: run-on x86-64 %t.ll --exit=7
; PROOFS: 0 unknown, 0 wrong

; CHECK-LABEL: @operand(
; CHECK-NEXT: fcmp oeq float 0x3800000000000000, 0
define i1 @operand() "denormal-fp-math"="ieee,preserve-sign" {
  %zero = fcmp oeq float 0x3800000000000000, 0.0
  ret i1 %zero
}

; CHECK-LABEL: @result(
; CHECK-NEXT: fmul <2 x double>
define i1 @result() "denormal-fp-math"="dynamic" {
  %tiny = fmul <2 x double> <double 1.0, double 0x0010000000000000>, splat (double 0.5)
  %bits = bitcast <2 x double> %tiny to <2 x i64>
  %lane = extractelement <2 x i64> %bits, i32 1
  %zero = icmp eq i64 %lane, 0
  ret i1 %zero
}

; CHECK-LABEL: @round_trip(
; CHECK-NEXT: fpext
; CHECK-NEXT: fptrunc
define float @round_trip(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %wide = fpext float %x to double
  %same = fptrunc double %wide to float
  ret float %same
}

; CHECK-LABEL: @negation(
; CHECK-NEXT: fsub
define float @negation(float %x) "denormal-fp-math"="positive-zero" {
  %minus = fsub float -0.0, %x
  ret float %minus
}

; CHECK-LABEL: @normal_numbers(
; CHECK-NEXT: ret float 3.0
define float @normal_numbers() "denormal-fp-math"="preserve-sign" {
  %sum = fadd float 1.0, 2.0
  ret float %sum
}

; CHECK-LABEL: @other_format(
; CHECK-NEXT: ret i1 false
define i1 @other_format() "denormal-fp-math-f32"="preserve-sign" {
  %zero = fcmp oeq double 0x1, 0.0
  ret i1 %zero
}

; CHECK-LABEL: @exempt_format(
; CHECK-NEXT: ret i1 false
define i1 @exempt_format() "denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee" {
  %zero = fcmp oeq float 0x3800000000000000, 0.0
  ret i1 %zero
}

; The control word has the processor flush operands and results.
define i32 @main() {
  %control = alloca i32
  store i32 u0x9FC0, ptr %control
  call void asm sideeffect "ldmxcsr ($0)", "r,~{memory}"(ptr %control)
  %first = call i1 @operand()
  %second = call i1 @result()
  %float = call float @round_trip(float 0x3800000000000000)
  %bits = bitcast float %float to i32
  %third = icmp eq i32 %bits, 0
  %one = zext i1 %first to i32
  %two = select i1 %second, i32 2, i32 0
  %four = select i1 %third, i32 4, i32 0
  %three = or i32 %one, %two
  %seven = or i32 %three, %four
  ret i32 %seven
}
