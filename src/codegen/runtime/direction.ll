  ; Whether the rounding mode is to nearest, and whether it is the one that leads away from zero for the sign in X.
  %mode = call i32 @llvm.get.rounding()
  %to.nearest = icmp eq i32 %mode, 1
  %is.below = icmp slt $T %$X, 0
  %outward.mode = select i1 %is.below, i32 3, i32 2
  %outward = icmp eq i32 %mode, %outward.mode
