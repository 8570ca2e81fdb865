;; C and a second module on both sides of the imports and exports.
;; REQUIRES: all-targets
;; RUN: irc-wasm -emit-runtime -o %t.c
;; RUN: for target in mips mipsel i686 x86-64; do \
;; RUN:   irc-wasm -mtriple=${target/-/_}-linux-gnu %s -o %t.main.ll; \
;; RUN:   irc-wasm -mtriple=${target/-/_}-linux-gnu %S/Inputs/library.wat -module-name=lib -o %t.lib.ll; \
;; RUN:   run-on $target %t.main.ll %t.lib.ll %t.c %S/Inputs/host.c | irc-filecheck %s; \
;; RUN: done
(module
  (import "host" "split" (func $split (param f64) (result i32 f32)))
  (import "host" "offset" (global $offset i32))
  (import "lib" "grow" (func $grow))
  (import "lib" "memory" (memory 1))
  (import "lib" "table" (table 1 funcref))
  (import "lib" "counter" (global $counter (mut i64)))
  (global $copy (export "copy") i32 (global.get $offset))
  (data (global.get $offset) "shared\00")

  ;; CHECK: 0.25 7
  (func (export "swap parts") (param f64) (result f32 i32) (local i32 f32)
    (local.set 1 (local.set 2 (call $split (local.get 0))))
    (local.get 2) (local.get 1))

  ;; CHECK-NEXT: 5
  (func (export "halve") (param f32) (result f32)
    (call $grow)
    (global.set $counter (i64.add (global.get $counter) (i64.load (i32.const 70000))))
    (call_indirect (param f32) (result f32) (local.get 0) (i32.const 0)))

  ;; CHECK-NEXT: shared 131072 12 43
  (export "memory" (memory 0)))
