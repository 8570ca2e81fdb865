; With a single-precision FPU, a comparison's result and an integer choice assemble and are right.
; REQUIRES: mipsel
; RUN: run-on mipsel %s --exit=41 -mattr=+single-float

@values = global [2 x float] [float 1.5, float 2.5]

define i32 @main() {
  %a = load volatile float, ptr @values
  %b = load volatile float, ptr getelementptr (float, ptr @values, i32 1)
  %less = fcmp olt float %a, %b
  %one = zext i1 %less to i32
  %at_least = fcmp uge float %a, %b
  %forty = select i1 %at_least, i32 7, i32 40
  %r = add i32 %one, %forty
  ret i32 %r
}
