;; Byte order, bounds, growth and bulk operations.
;; REQUIRES: all-targets
;; RUN: run-wasm all %s %S/Inputs/cases.c | irc-filecheck %s --match-full-lines
(module
  (memory 1 3)
  (data (i32.const 1) "\01\02\03\04\05\06\07\f8")
  (data $passive "\aa\bb\cc")
  (func $hide (param i32) (result i32) (local.get 0))
  (func $grow (drop (memory.grow (i32.const 1))))
  (func $grow_later (call $grow))

  ;; CHECK: = f807060504030201
  (func $unaligned (result i64) (i64.load (i32.const 1)))

  ;; CHECK-NEXT: = fffffffffffff807
  (func $signed (result i64) (i64.load16_s offset=6 (call $hide (i32.const 1))))

  ;; CHECK-NEXT: = f807060504334401
  (func $narrow_store (result i64) (i64.store16 (i32.const 2) (i64.const 0x11223344)) (i64.load (i32.const 1)))

  ;; CHECK-NEXT: = 3f
  (func $float_store (result i64) (f32.store (i32.const 1) (f32.const 1)) (i64.load8_u (i32.const 4)))

  ;; CHECK-NEXT: = 0
  (func $last_word (result i64) (i64.load (call $hide (i32.const 65528))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $one_past (result i64) (i64.load (call $hide (i32.const 65529))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $offset_counts (result i64) (i64.load8_u offset=65535 (call $hide (i32.const 1))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $address_would_wrap (result i64) (i64.load offset=2 (call $hide (i32.const -1))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $offset_would_wrap (result i64) (i64.load offset=0xffffffff (call $hide (i32.const 2))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $unused_load (result i64) (drop (i32.load (i32.const 65533))) (i64.const 0))

  ;; CHECK-NEXT: = 0
  (func $masked_fits (result i64) (i64.load8_u offset=65280 (i32.and (call $hide (i32.const -1)) (i32.const 255))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $masked_does_not (result i64) (i64.load8_u offset=65281 (i32.and (call $hide (i32.const -1)) (i32.const 255))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $second_reaches_further (result i64)
    (local i32)
    (drop (i32.load8_u (local.tee 0 (call $hide (i32.const 65535)))))
    (i64.load16_u (local.get 0)))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $first_was_skipped (result i64)
    (local i32)
    (local.set 0 (call $hide (i32.const 65536)))
    (block (br_if 0 (local.get 0)) (drop (i64.load (local.get 0))))
    (i64.load (local.get 0)))

  ;; CHECK-NEXT: = f8
  (func $grown_by_callee (result i64)
    (call $grow_later)
    (i64.add (i64.load (call $hide (i32.const 131064))) (i64.load8_u (i32.const 8))))

  ;; CHECK-NEXT: = 3
  (func $grown_in_loop (result i64)
    (local i32)
    (loop
      (i32.store (local.get 0) (i32.const 1))
      (local.set 0 (i32.add (local.get 0) (i32.const 65536)))
      (br_if 0 (i32.ne (memory.grow (i32.const 1)) (i32.const -1))))
    (i64.extend_i32_u (memory.size)))

  ;; CHECK-NEXT: = 0
  (func $offset_past_minimum (result i64) (call $grow) (i64.load offset=131064 (call $hide (i32.const 0))))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $offset_past_size (result i64) (call $grow) (i64.load offset=131064 (call $hide (i32.const 1))))

  ;; CHECK-NEXT: = ffffffff
  (func $growth_would_wrap (result i64) (i64.extend_i32_u (memory.grow (i32.const -1))))

  ;; CHECK-NEXT: = f807050403020101
  (func $overlapping_copy (result i64) (memory.copy (i32.const 2) (i32.const 1) (i32.const 5)) (i64.load (i32.const 1)))

  ;; CHECK-NEXT: = 0
  (func $empty_copy_at_end (result i64) (memory.copy (i32.const 65536) (i32.const 65536) (i32.const 0)) (i64.const 0))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $empty_copy_past_end (result i64) (memory.copy (i32.const 0) (i32.const 65537) (i32.const 0)) (i64.const 0))

  ;; CHECK-NEXT: = f807060504eeee01
  (func $fill (result i64) (memory.fill (i32.const 2) (i32.const 0x1ee) (i32.const 2)) (i64.load (i32.const 1)))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $fill_would_wrap (result i64) (memory.fill (i32.const 2) (i32.const 0) (i32.const -1)) (i64.const 0))

  ;; CHECK-NEXT: = ccbb
  (func $init (result i64) (memory.init $passive (i32.const 16) (i32.const 1) (i32.const 2)) (i64.load (i32.const 16)))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $init_after_drop (result i64)
    (data.drop $passive) (memory.init $passive (i32.const 0) (i32.const 0) (i32.const 1)) (i64.const 0))

  ;; CHECK-NEXT: trap: out of bounds memory access
  (func $active_is_dropped (result i64) (memory.init 0 (i32.const 0) (i32.const 0) (i32.const 1)) (i64.const 0))

  (table (export "cases") funcref (elem
    $unaligned $signed $narrow_store $float_store $last_word $one_past $offset_counts $address_would_wrap
    $offset_would_wrap $unused_load $masked_fits $masked_does_not $second_reaches_further $first_was_skipped
    $grown_by_callee $grown_in_loop $offset_past_minimum $offset_past_size $growth_would_wrap $overlapping_copy
    $empty_copy_at_end $empty_copy_past_end $fill $fill_would_wrap $init $init_after_drop $active_is_dropped)))
