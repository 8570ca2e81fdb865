; Forms that are chosen for their few bytes.
; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 -mcpu=pentium4 -relocation-model=static %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: run-on i686,x86-64 %s | irc-filecheck %s --check-prefix=OUT --match-full-lines
; OUT:      5 2.5 6 0.25
; OUT-NEXT: 6 1.5 10 2
; OUT-NEXT: 2 -4 2 0
; OUT-NEXT: 21 12 -7 0

@format = private constant [13 x i8] c"%d %g %d %g\0A\00"
@count = internal global i32 5
@quarter = internal global double 0.25
declare dso_local i32 @printf(ptr, ...)

; The arguments come from an immediate, from memory and from the caller's own, which move as the stack pointer does.
; I686-LABEL: {{^}}pushes:
; I686:      pushl quarter+4
; I686:      pushl quarter
; I686:      pushl {{[0-9]+}}(%esp)
; I686:      pushl $1074003968
; I686:      pushl $0
; I686:      pushl count
; I686:      call printf
define void @pushes(i32 %own) {
  %count = load i32, ptr @count
  %quarter = load double, ptr @quarter
  call i32 (ptr, ...) @printf(ptr @format, i32 %count, double 2.5, i32 %own, double %quarter)
  ret void
}

; CHECK-LABEL: {{^}}increment:
; CHECK: incl (%rdi)
define void @increment(ptr %place) {
  %old = load i32, ptr %place
  %new = add i32 %old, 1
  store i32 %new, ptr %place
  ret void
}

; CHECK-LABEL: {{^}}both:
; CHECK-NOT: set
; CHECK: testl %edi, %edi
; CHECK-NOT: set
; CHECK: ret
define i32 @both(i32 %a, i32 %b) {
  %first = icmp slt i32 %a, 1
  %second = icmp ugt i32 %b, 9
  %both = and i1 %first, %second
  %result = select i1 %both, i32 %b, i32 2
  ret i32 %result
}

; CHECK-LABEL: {{^}}wide:
; CHECK-NOT: movabs
; CHECK: xorq {{.*}}(%rip),
define i64 @wide(i64 %a) {
  %result = xor i64 %a, 81985529216486895
  ret i64 %result
}

; CHECK-LABEL: {{^}}less:
; CHECK-NOT: xorps
; CHECK: subsd
define double @less(double %a, double %b) {
  %negated = fneg double %b
  %result = fadd double %a, %negated
  ret double %result
}

; CHECK-LABEL: {{^}}sevenfold:
; CHECK-NOT: pmul
; CHECK: pslld $3
; CHECK: psubd
define <4 x i32> @sevenfold(<4 x i32> %a) {
  %result = mul <4 x i32> %a, splat (i32 7)
  ret <4 x i32> %result
}

define i32 @main() {
  call void @pushes(i32 6)
  call void @increment(ptr @count)
  %count = load i32, ptr @count
  %less = call double @less(double 2.0, double 0.5)
  %yes = call i32 @both(i32 0, i32 10)
  call i32 (ptr, ...) @printf(ptr @format, i32 %count, double %less, i32 %yes, double 2.0)
  %positive = call i32 @both(i32 1, i32 10)
  %below = call double @less(double -1.0, double 3.0)
  %small = call i32 @both(i32 -5, i32 9)
  call i32 (ptr, ...) @printf(ptr @format, i32 %positive, double %below, i32 %small, double 0.0)
  %lanes = call <4 x i32> @sevenfold(<4 x i32> <i32 3, i32 0, i32 0, i32 -1>)
  %first = extractelement <4 x i32> %lanes, i32 0
  %last = extractelement <4 x i32> %lanes, i32 3
  %bits = call i64 @wide(i64 81985529216486883)
  %twelve = uitofp i64 %bits to double
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, double %twelve, i32 %last, double 0.0)
  ret i32 0
}
