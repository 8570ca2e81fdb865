;; The traps of numeric operators and of control, each beside the nearest case that does not trap.
;; REQUIRES: all-targets
;; RUN: run-wasm all %s %S/Inputs/cases.c | irc-filecheck %s --match-full-lines
(module
  (func $hide (param i64) (result i64) (local.get 0))
  (func $forever (call $forever))
  (func $sum (param i64) (result i64)
    (if (result i64) (i64.eqz (local.get 0))
      (then (i64.const 0))
      (else (i64.add (local.get 0) (call $sum (i64.sub (local.get 0) (i64.const 1)))))))

  ;; CHECK: trap: integer divide by zero
  (func $by_zero (result i64) (i64.div_u (i64.const 1) (call $hide (i64.const 0))))

  ;; CHECK-NEXT: trap: integer divide by zero
  (func $unused_by_zero (result i64) (drop (i32.rem_s (i32.const 1) (i32.const 0))) (i64.const 0))

  ;; CHECK-NEXT: trap: integer overflow
  (func $quotient_overflows (result i64) (i64.div_s (i64.const 0x8000000000000000) (call $hide (i64.const -1))))

  ;; CHECK-NEXT: = 0
  (func $remainder_does_not (result i64) (i64.rem_s (i64.const 0x8000000000000000) (call $hide (i64.const -1))))

  ;; CHECK-NEXT: trap: invalid conversion to integer
  (func $nan (result i64) (i64.trunc_f32_u (f32.const nan)))

  ;; CHECK-NEXT: = 80000000
  (func $least (result i64) (i64.extend_i32_u (i32.trunc_f64_s (f64.const -2147483648.9))))

  ;; CHECK-NEXT: trap: integer overflow
  (func $below_least (result i64) (i64.extend_i32_u (i32.trunc_f64_s (f64.const -2147483649))))

  ;; CHECK-NEXT: = 80000000
  (func $least_float (result i64) (i64.extend_i32_u (i32.trunc_f32_s (f32.const -0x1p31))))

  ;; CHECK-NEXT: trap: integer overflow
  (func $below_least_float (result i64) (i64.extend_i32_u (i32.trunc_f32_s (f32.const -0x1.000002p31))))

  ;; CHECK-NEXT: = 0
  (func $almost_minus_one (result i64) (i64.trunc_f64_u (f64.const -0.99)))

  ;; CHECK-NEXT: trap: integer overflow
  (func $minus_one (result i64) (i64.trunc_f64_u (f64.const -1)))

  ;; CHECK-NEXT: = fffffffffffff800
  (func $greatest (result i64) (i64.trunc_f64_u (f64.const 0x1.fffffffffffffp63)))

  ;; CHECK-NEXT: trap: integer overflow
  (func $above_greatest (result i64) (i64.trunc_f64_u (f64.const 0x1p64)))

  ;; CHECK-NEXT: trap: unreachable
  (func $unreachable (result i64) (block (result i64) unreachable (if (then nop) (else nop)) i64.add))

  ;; CHECK-NEXT: = 2fb0408
  (func $deep (result i64) (call $sum (i64.const 10000)))

  ;; CHECK-NEXT: trap: call stack exhausted
  (func $endless (result i64) (call $forever) (i64.const 0))

  (table (export "cases") funcref (elem
    $by_zero $unused_by_zero $quotient_overflows $remainder_does_not $nan $least $below_least $least_float
    $below_least_float $almost_minus_one $minus_one $greatest $above_greatest $unreachable $deep $endless)))
