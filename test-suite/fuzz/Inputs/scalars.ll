; Arithmetic, casts and control flow on scalars.

define i32 @mix(i32 %a, i16 signext %b, i8 zeroext %c, i64 %d) {
  %wide = sext i16 %b to i32
  %byte = zext i8 %c to i32
  %low = trunc i64 %d to i32
  %sum = add i32 %a, %wide
  %product = mul i32 %sum, 5
  %quotient = sdiv i32 %product, 7
  %rest = urem i32 %low, %byte
  %shifted = lshr i32 %quotient, 3
  %masked = and i32 %shifted, 255
  %narrow = trunc i32 %masked to i8
  %again = sext i8 %narrow to i64
  %long = shl i64 %again, %d
  %less = icmp slt i64 %long, 65536
  %bit = zext i1 %less to i32
  %chosen = select i1 %less, i32 %rest, i32 %bit
  ret i32 %chosen
}

define double @floats(float %x, double %y, i32 %n) {
  %long = fpext float %x to double
  %count = sitofp i32 %n to double
  %scaled = fmul double %long, %count
  %sum = fadd double %scaled, 1.5
  %short = fptrunc double %sum to float
  %whole = fptoui float %short to i64
  %back = uitofp i64 %whole to double
  %negative = fneg double %back
  %above = fcmp ogt double %negative, %y
  %result = select i1 %above, double %negative, double %y
  ret double %result
}

define i64 @steps(i32 %start, i64 %limit) {
entry:
  br label %loop
loop:
  %n = phi i32 [ %start, %entry ], [ %next, %join ]
  %total = phi i64 [ 0, %entry ], [ %new, %join ]
  %key = and i32 %n, 63
  switch i32 %key, label %join [
    i32 0, label %even
    i32 1, label %odd
    i32 2, label %even
    i32 3, label %odd
    i32 5, label %done
    i32 33, label %never
  ]
even:
  %half = ashr i32 %n, 1
  br label %join
odd:
  %more = call i32 @mix(i32 %n, i16 signext 3, i8 zeroext 127, i64 %total)
  %real = tail call double @floats(float 2.0, double 0.5, i32 %more)
  br label %join
join:
  %next = phi i32 [ 31, %loop ], [ %half, %even ], [ %more, %odd ]
  %wide = zext i32 %next to i64
  %new = xor i64 %total, %wide
  %stop = icmp uge i64 %new, %limit
  br i1 %stop, label %done, label %loop
done:
  ret i64 %total
never:
  unreachable
}
