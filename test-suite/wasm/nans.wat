;; A NaN keeps its bits when it is moved, and is quiet after arithmetic, on x87 and legacy MIPS too.
;; REQUIRES: all-targets
;; RUN: run-wasm all %s %S/Inputs/cases.c | irc-filecheck %s --match-full-lines
;; RUN: run-wasm mips %s %S/Inputs/cases.c -float-abi=soft | irc-filecheck %s --match-full-lines
(module
  (memory 1)
  (global $signalling (mut f32) (f32.const nan:0x200001))
  (func $pass (param f32) (result f32) (local.get 0))
  (func $swap (param f64 f32) (result f32 f64) (local.get 1) (local.get 0))

  ;; CHECK: = 7fa00001
  (func $returned (result i64) (i64.extend_i32_u (i32.reinterpret_f32 (call $pass (global.get $signalling)))))

  ;; CHECK-NEXT: = 7ff0000000000001
  (func $returned_second (result i64)
    (local f64)
    (drop (local.set 0 (call $swap (f64.const nan:0x1) (f32.const 0))))
    (i64.reinterpret_f64 (local.get 0)))

  ;; CHECK-NEXT: = 7fa00001
  (func $stored (result i64) (f32.store (i32.const 1) (global.get $signalling)) (i64.load (i32.const 1)))

  ;; CHECK-NEXT: = ffa00001
  (func $negated (result i64) (i64.extend_i32_u (i32.reinterpret_f32 (f32.neg (global.get $signalling)))))

  ;; CHECK-NEXT: = 7fc00001
  (func $absolute (result i64)
    (i64.extend_i32_u (i32.reinterpret_f32 (f32.abs (call $pass (f32.const -nan:0x400001))))))

  ;; CHECK-NEXT: = 7fc00000
  (func $zero_by_zero (result i64)
    (i64.extend_i32_u (i32.reinterpret_f32 (f32.abs (f32.div (call $pass (f32.const 0)) (call $pass (f32.const 0)))))))

  ;; CHECK-NEXT: = 7ff8000000000000
  (func $root_of_negative (result i64)
    (i64.reinterpret_f64 (f64.abs (f64.sqrt (f64.promote_f32 (call $pass (f32.const -1)))))))

  ;; CHECK-NEXT: = 7fc00000
  (func $times_one (result i64)
    (i64.and (i64.const 0x7fc00000)
      (i64.extend_i32_u (i32.reinterpret_f32 (f32.mul (global.get $signalling) (f32.const 1))))))

  ;; The one is seen only after inlining, and the NaN not at all.
  ;; CHECK-NEXT: = 7fc00000
  (global $unknown (export "unknown") (mut f32) (f32.const nan:0x200001))
  (func $times_a_passed_one (result i64)
    (i64.and (i64.const 0x7fc00000)
      (i64.extend_i32_u (i32.reinterpret_f32 (f32.mul (global.get $unknown) (call $pass (f32.const 1)))))))

  ;; CHECK-NEXT: = 7fc00000
  (func $there_and_back (result i64)
    (i64.and (i64.const 0x7fc00000)
      (i64.extend_i32_u (i32.reinterpret_f32 (f32.demote_f64 (f64.promote_f32 (global.get $signalling)))))))

  ;; CHECK-NEXT: = 7fc00000
  (func $rounded (result i64)
    (i64.and (i64.const 0x7fc00000)
      (i64.extend_i32_u (i32.reinterpret_f32 (f32.floor (global.get $signalling))))))

  ;; CHECK-NEXT: = 7fc00000
  (func $minimum (result i64)
    (i64.and (i64.const 0x7fc00000)
      (i64.extend_i32_u (i32.reinterpret_f32 (f32.min (f32.const 1) (global.get $signalling))))))

  (table (export "cases") funcref (elem
    $returned $returned_second $stored $negated $absolute $zero_by_zero $root_of_negative $times_one
    $times_a_passed_one $there_and_back $rounded $minimum)))
