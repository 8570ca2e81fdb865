; The interpreter runs a constrained operation as the plain one, in the default rounding mode.

; RUN: exits 8 irc-run %s

define i32 @main() strictfp {
  %sum = call double @llvm.experimental.constrained.fmuladd(double 2.5, double 2.0, double 31.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %root = call double @llvm.experimental.constrained.sqrt(double %sum, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %whole = call i32 @llvm.experimental.constrained.fptosi(double %root, metadata !"fpexcept.strict")
  %less = call i1 @llvm.experimental.constrained.fcmps(double %root, double %sum, metadata !"olt", metadata !"fpexcept.strict")
  %one = zext i1 %less to i32
  %mode = call i32 @llvm.get.rounding()
  %seven = add i32 %whole, %one
  %eight = add i32 %seven, %mode
  ret i32 %eight
}
