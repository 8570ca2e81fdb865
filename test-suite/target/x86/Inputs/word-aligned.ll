!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 4}
