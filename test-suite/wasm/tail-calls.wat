;; A million tail calls take no stack, whatever their types: directly, through a table, and between two modules.
;; REQUIRES: all-targets
;; RUN: irc-wasm -emit-runtime -o %t.c
;; RUN: for target in mips mipsel i686 x86-64; do \
;; RUN:   irc-wasm -mtriple=${target/-/_}-linux-gnu %s -o %t.main.ll; \
;; RUN:   irc-wasm -mtriple=${target/-/_}-linux-gnu %S/Inputs/bouncer.wat -module-name=lib -o %t.lib.ll; \
;; RUN:   irc-opt -O2 %t.main.ll -o %t.optimized.ll; \
;; RUN:   ${target/-/_}-linux-gnu-gcc -c %t.c -o %t.o; \
;; RUN:   run-on $target -O0 %t.main.ll %t.lib.ll %t.o %S/Inputs/cases.c | irc-filecheck %s --match-full-lines; \
;; RUN:   run-on $target -O2 %t.optimized.ll %t.lib.ll %t.o %S/Inputs/cases.c | irc-filecheck %s --match-full-lines; \
;; RUN: done

;; On x86 a call of the caller's own type is a jump.
;; RUN: irc-wasm %s | irc-filecheck %s --check-prefix=JUMP
;; JUMP-LABEL: define internal i64 @step.sum(
;; JUMP:       musttail call i64 @step.sum(
(module
  (type $count (func (param i32) (result i64)))
  (import "lib" "table" (table $shared 1 funcref))
  (import "lib" "bounce" (func $bounce (param i32) (result i64)))
  (import "lib" "plain" (func $plain (param i32) (result i64)))
  (memory 1)
  (table $own funcref (elem $few $plain))
  (elem (table $shared) (i32.const 0) func $rally)

  (func $sum (param $left i32) (param $total i64) (result i64)
    (if (i32.eqz (local.get $left)) (then (return (local.get $total))))
    (return_call $sum (i32.sub (local.get $left) (i32.const 1)) (i64.add (local.get $total) (i64.const 3))))

  ;; CHECK: = 2dc6c0
  (func $to_itself (result i64) (call $sum (i32.const 1000000) (i64.const 0)))

  (func $few (param $left i32) (result i64)
    (return_call $many (f32.const 2) (i64.const 0x100000000) (v128.const i32x4 1 2 3 4) (f64.const 8)
      (i32.const 16) (i32.const 32) (i32.const 64) (i32.const 128) (i32.const 256) (local.get $left)))
  (func $many (param f32 i64 v128 f64 i32 i32 i32 i32 i32) (param $left i32) (result i64)
    (if (local.get $left)
      (then (return_call_indirect $own (type $count) (i32.sub (local.get $left) (i32.const 1)) (i32.const 0))))
    (i32.add (i32.trunc_f32_s (local.get 0)) (i32.trunc_f64_s (local.get 3)))
    (i32.add (i32x4.extract_lane 3 (local.get 2))) (i32.add (local.get 4)) (i32.add (local.get 8))
    (i64.add (i64.extend_i32_u) (local.get 1)))

  ;; CHECK-NEXT: = 10000011e
  (func $to_other_types (result i64) (return_call $few (i32.const 500000)))

  (func $swap (param $left i32) (param i64 i64) (result i64 i64 f64)
    (if (i32.eqz (local.get $left)) (then (return (local.get 1) (local.get 2) (f64.const 0))))
    (return_call $swap (i32.sub (local.get $left) (i32.const 1)) (local.get 2) (local.get 1)))

  ;; CHECK-NEXT: = 7
  (func $with_several_results (result i64) (call $swap (i32.const 1000001) (i64.const 2) (i64.const 9)) (drop) (i64.sub))

  (func $rally (param $left i32) (result i64)
    (if (local.get $left) (then (return_call $bounce (local.get $left))))
    (return_call_indirect $own (type $count) (i32.const 41) (i32.const 1)))

  ;; CHECK-NEXT: = 2a
  (func $between_modules (result i64) (call $rally (i32.const 1000000)))

  (func $grow (param i32) (drop (memory.grow (local.get 0))) (i64.store (i32.const 9000000) (i64.const 5)))
  (func $make_room (return_call $grow (i32.const 200)))

  ;; CHECK-NEXT: = 5
  (func $sees_growth (result i64) (call $make_room) (i64.load (i32.const 9000000)))

  ;; CHECK-NEXT: trap: indirect call type mismatch
  (func $checks_the_type (result i64) (return_call_indirect $own (result i64) (i32.const 0)))

  (table (export "cases") funcref (elem
    $to_itself $to_other_types $with_several_results $between_modules $sees_growth $checks_the_type)))
