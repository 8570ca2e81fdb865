; Zig names the ABI by an array of bytes, where clang has a string.
; REQUIRES: mips
; RUN: run-on mips %s --exit=3
; RUN: sed 's/o32/n32/' %s | not irc-llc -march=mips 2>&1 | irc-filecheck %s
; CHECK: error: cannot compile the module flag "target-abi"

define i32 @main() {
  ret i32 3
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", [3 x i8] c"o32"}
