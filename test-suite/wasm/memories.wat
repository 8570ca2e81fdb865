;; Each memory has its own bytes and bounds, and constant expressions may do arithmetic.
;; REQUIRES: all-targets
;; RUN: run-wasm all %s %S/Inputs/cases.c | irc-filecheck %s --match-full-lines
(module
  (memory $large 2)
  (memory $small 1 3)
  (global $computed i64 (i64.sub (i64.mul (i64.const 0x100000000) (i64.const 3)) (i64.const 1)))
  (global $vector (mut v128) (v128.const i16x8 1 2 3 4 5 6 7 8))
  (data (memory $small) (offset (i32.add (i32.const -8) (i32.const 16))) "\01\02\03")
  (data $spare "\aa\bb")

  ;; CHECK: = 30201
  (func $apart (result i64) (i64.add (i64.load $large (i32.const 8)) (i64.load $small (i32.const 8))))

  ;; CHECK-NEXT: = 777bbaa0302
  (func $bulk (result i64)
    (memory.init $small $spare (i32.const 11) (i32.const 0) (i32.const 2))
    (memory.fill $small (i32.const 13) (i32.const 0x77) (i32.const 1))
    (i32.store8 $small (i32.const 14) (i32.const 7))
    (memory.copy $large $small (i32.const 70000) (i32.const 9) (i32.const 6))
    (i64.load $large (i32.const 70000)))

  (func $both (param $at i32) (result i64) (i64.add (i64.load $large (local.get $at)) (i64.load $small (local.get $at))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $checked_apart (result i64) (call $both (i32.const 70000)))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $copied_from_beyond (result i64)
    (memory.copy $large $small (i32.const 0) (i32.const 65535) (i32.const 2)) (i64.const 0))

  ;; CHECK-NEXT: = 32
  (func $grown (result i64)
    (drop (memory.grow $small (i32.const 2)))
    (i64.store $small (i32.const 190000) (i64.extend_i32_u (i32.shl (memory.size $small) (i32.const 4))))
    (i64.add (i64.load $small (i32.const 190000)) (i64.extend_i32_u (memory.size $large))))

  ;; CHECK-NEXT: = 2ffffffff
  (func $arithmetic (result i64) (global.get $computed))

  ;; CHECK-NEXT: = 10000e000c000a
  (func $vector_global (result i64)
    (global.set $vector (i16x8.add (global.get $vector) (global.get $vector)))
    (i64x2.extract_lane 1 (global.get $vector)))

  (table (export "cases") funcref (elem
    $apart $bulk $checked_apart $copied_from_beyond $grown $arithmetic $vector_global)))
