; A section that has the name of one of irc's own keeps its flags, and so does irc's.
; REQUIRES: all-targets
; RUN: run-on mips,x86,x86-64 %s --exit=14

@text = private unnamed_addr constant [3 x i8] c"hi\00"
@unmerged = constant [3 x i32] [i32 0, i32 0, i32 7], section ".rodata.str1.1"
@fixed = constant i32 1
@changing = global i32 3, section ".rodata"

define i32 @main() {
  %letter = load volatile i8, ptr @text
  %seven = load volatile i32, ptr getelementptr (i32, ptr @unmerged, i32 2)
  store volatile i32 %seven, ptr @changing
  %stored = load volatile i32, ptr @changing
  %sum = add i32 %seven, %stored
  ret i32 %sum
}
