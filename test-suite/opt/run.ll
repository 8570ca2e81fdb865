; A program as a front end writes it prints the same after each pipeline.
; REQUIRES: all-targets
; RUN: run-on all %s -O0 | irc-filecheck %s
; RUN: irc-opt %s | run-on all - | irc-filecheck %s
; RUN: irc-opt -O2 -verify-each %s | run-on all - | irc-filecheck %s
; CHECK: 186 -70 744

%state = type { i8, i32 }

@format = private constant [10 x i8] c"%d %d %d\0A\00"
@count = global i32 12

declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %state = alloca %state
  %index = getelementptr %state, ptr %state, i32 0, i32 1
  store i8 -12, ptr %state
  store i32 0, ptr %index
  br label %test
test:
  %i = load i32, ptr %index
  %count = load volatile i32, ptr @count
  %less = icmp slt i32 %i, %count
  %flag = zext i1 %less to i32
  %more = icmp ne i32 %flag, 0
  br i1 %more, label %body, label %exit
body:
  %byte = load i8, ptr %state
  %wide = zext i8 %byte to i32
  %step = mul nsw i32 %i, 3
  %sum = add nsw i32 %wide, %step
  %low = trunc i32 %sum to i8
  store i8 %low, ptr %state
  %next = add nsw i32 %i, 1
  store i32 %next, ptr %index
  br label %test
exit:
  %last = load i8, ptr %state
  %unsigned = zext i8 %last to i32
  %signed = sext i8 %last to i32
  %real = sitofp i32 %unsigned to float
  %double = fpext float %real to double
  %scaled = fmul double %double, 4.0
  %single = fptrunc double %scaled to float
  %whole = fptosi float %single to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %unsigned, i32 %signed, i32 %whole)
  ret i32 0
}
