; Division of two limbs by a constant, and exact division, which become products.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show64(i64)

define void @divide(i64 %ones, i128 %wide, i64 %multiple) {
; CHECK: 1999999999999999
  %a = udiv i64 %ones, 10
  call void @show64(i64 %a)
; CHECK-NEXT: f
  %b = urem i64 %ones, 60
  call void @show64(i64 %b)
; CHECK-NEXT: 100000001
  %c = udiv i64 %ones, u0xFFFFFFFF
  call void @show64(i64 %c)
; CHECK-NEXT: 9999999999999999
  %quotient = udiv i128 %wide, 10
  %d = trunc i128 %quotient to i64
  call void @show64(i64 %d)
; CHECK-NEXT: 5
  %remainder = urem i128 %wide, 10
  %e = trunc i128 %remainder to i64
  call void @show64(i64 %e)
; CHECK-NEXT: ffffffff00000000
  %f = sdiv exact i64 %multiple, 24
  call void @show64(i64 %f)
  ret void
}

define i32 @main() {
  call void @divide(i64 -1, i128 -1, i64 -103079215104)
  ret i32 0
}
