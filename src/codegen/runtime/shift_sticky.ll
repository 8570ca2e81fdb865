; Shifts %$X right by the unsigned %$X.distance, and sets bit 0 of %$X.aligned if any one falls off.
  %$X.far = icmp ugt i32 %$X.distance, $TOP_BIT
  %$X.clamped = select i1 %$X.far, i32 $TOP_BIT, i32 %$X.distance
  %$X.count = $FROM_I32 i32 %$X.clamped to $T
  %$X.kept = lshr $T %$X, %$X.count
  %$X.restored = shl $T %$X.kept, %$X.count
  %$X.inexact = icmp ne $T %$X.restored, %$X
  %$X.sticky = zext i1 %$X.inexact to $T
  %$X.aligned = or $T %$X.kept, %$X.sticky
