; Two words are divided by a constant of one with products, and give what a division by a variable does.
; REQUIRES: all-targets
; RUN: run-on all %s
; RUN: irc-llc -march=x86 -O2 %s -o - | irc-filecheck %s

; CHECK-LABEL: signed_remainder:
; CHECK-NOT: call
; CHECK: ret
define i64 @signed_remainder(i64 %x) {
  %r = srem i64 %x, 998244353
  ret i64 %r
}

@narrow.zero = global i64 0

define i32 @narrow(i64 %x) {
  %zero = load volatile i64, ptr @narrow.zero
  %by7 = add i64 %zero, 7
  %quick1 = sdiv i64 %x, 7
  %slow1 = sdiv i64 %x, %by7
  %differs1 = icmp ne i64 %quick1, %slow1
  %any1 = or i1 %differs1, false
  %quick2 = urem i64 %x, 7
  %slow2 = urem i64 %x, %by7
  %differs2 = icmp ne i64 %quick2, %slow2
  %any2 = or i1 %differs2, %any1
  %by1000000007 = add i64 %zero, 1000000007
  %quick3 = srem i64 %x, 1000000007
  %slow3 = srem i64 %x, %by1000000007
  %differs3 = icmp ne i64 %quick3, %slow3
  %any3 = or i1 %differs3, %any2
  %quick4 = udiv i64 %x, 1000000007
  %slow4 = udiv i64 %x, %by1000000007
  %differs4 = icmp ne i64 %quick4, %slow4
  %any4 = or i1 %differs4, %any3
  %by4294967291 = add i64 %zero, 4294967291
  %quick5 = srem i64 %x, 4294967291
  %slow5 = srem i64 %x, %by4294967291
  %differs5 = icmp ne i64 %quick5, %slow5
  %any5 = or i1 %differs5, %any4
  %quick6 = udiv i64 %x, 4294967291
  %slow6 = udiv i64 %x, %by4294967291
  %differs6 = icmp ne i64 %quick6, %slow6
  %any6 = or i1 %differs6, %any5
  %result = zext i1 %any6 to i32
  ret i32 %result
}

@wide.zero = global i128 0

define i32 @wide(i128 %x) {
  %zero = load volatile i128, ptr @wide.zero
  %by7 = add i128 %zero, 7
  %quick1 = sdiv i128 %x, 7
  %slow1 = sdiv i128 %x, %by7
  %differs1 = icmp ne i128 %quick1, %slow1
  %any1 = or i1 %differs1, false
  %quick2 = urem i128 %x, 7
  %slow2 = urem i128 %x, %by7
  %differs2 = icmp ne i128 %quick2, %slow2
  %any2 = or i1 %differs2, %any1
  %by10000000000000000019 = add i128 %zero, 10000000000000000019
  %quick3 = srem i128 %x, 10000000000000000019
  %slow3 = srem i128 %x, %by10000000000000000019
  %differs3 = icmp ne i128 %quick3, %slow3
  %any3 = or i1 %differs3, %any2
  %quick4 = udiv i128 %x, 10000000000000000019
  %slow4 = udiv i128 %x, %by10000000000000000019
  %differs4 = icmp ne i128 %quick4, %slow4
  %any4 = or i1 %differs4, %any3
  %result = zext i1 %any4 to i32
  ret i32 %result
}

define i32 @main() {
entry:
  br label %turn
turn:
  %index = phi i32 [0, %entry], [%next, %turn]
  %state = phi i128 [-170141183460469231731687303715884105728, %entry], [%mixed, %turn]
  %before = phi i32 [0, %entry], [%faults, %turn]
  %count = and i32 %index, 127
  %places = zext i32 %count to i128
  %wide = ashr i128 %state, %places
  %top = lshr i128 %state, 64
  %whole = trunc i128 %top to i64
  %short = and i128 %places, 63
  %few = trunc i128 %short to i64
  %narrow = ashr i64 %whole, %few
  %first = call i32 @narrow(i64 %narrow)
  %second = call i32 @wide(i128 %wide)
  %both = or i32 %first, %second
  %faults = or i32 %before, %both
  %product = mul i128 %state, 47026247687942121848144207491837523525
  %mixed = add i128 %product, 1442695040888963407
  %next = add i32 %index, 1
  %done = icmp eq i32 %next, 20000
  br i1 %done, label %exit, label %turn
exit:
  ret i32 %faults
}
