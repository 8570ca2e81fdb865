; Under the medium and large models, data lies past 2 GiB, and under the large one so may code and constants.
; REQUIRES: x86-64
; RUN: sed 's/MODEL}/3}/' %s > %t.medium.ll
; RUN: sed 's/MODEL}/4}/' %s > %t.large.ll
; RUN: run-on x86-64 --dynamic %t.medium.ll | irc-filecheck %s
; RUN: run-on x86-64 --dynamic %t.large.ll | irc-filecheck %s
; RUN: run-on x86-64 --dynamic %t.medium.ll -relocation-model=static -- -no-pie | irc-filecheck %s
; RUN: run-on x86-64 --dynamic %t.large.ll -relocation-model=static -- -no-pie | irc-filecheck %s
; RUN: irc-llc -march=x86-64 -relocation-model=static %t.large.ll -o - | irc-filecheck %s --check-prefix=LARGE
; CHECK: 9 2.5
; LARGE-NOT: {{\(%rip\)|call	[a-z]|table}}

@first = internal global [2500000000 x i8] zeroinitializer
@second = dso_local global [2500000000 x i8] zeroinitializer
@index = global i64 2400000000
@format = constant [7 x i8] c"%d %g\0A\00"
declare i32 @printf(ptr, ...)

define internal double @pick(i8 %n) noinline {
  switch i8 %n, label %other [ i8 6, label %a  i8 7, label %b  i8 8, label %c  i8 9, label %d ]
a:
  ret double 1.5
b:
  ret double 3.5
c:
  ret double 4.5
d:
  ret double 2.5
other:
  ret double 0.0
}

define i32 @main() {
  %i = load volatile i64, ptr @index
  %place = getelementptr i8, ptr @second, i64 %i
  store volatile i8 9, ptr %place
  store volatile i8 1, ptr getelementptr (i8, ptr @first, i64 2400000000)
  %n = load volatile i8, ptr getelementptr (i8, ptr @second, i64 2400000000)
  %x = call double @pick(i8 %n)
  call i32 (ptr, ...) @printf(ptr @format, i8 zeroext %n, double %x)
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 MODEL}
