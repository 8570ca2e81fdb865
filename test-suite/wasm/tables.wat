;; Tables, references, indirect calls, globals and the start function.
;; REQUIRES: all-targets
;; RUN: run-wasm all %s %S/Inputs/cases.c | irc-filecheck %s --match-full-lines
(module
  (type $get (func (result i64)))
  (type $same (func (result i64)))
  (table $t 3 5 funcref)
  (table $other 1 funcref)
  (table $host 1 externref)
  (elem (table $t) (i32.const 0) func $one $takes)
  (elem $passive funcref (ref.func $two) (ref.null func))
  (global $started (mut i64) (i64.const 40))
  (global $chosen funcref (ref.func $two))
  (start $start)
  (func $start (global.set $started (i64.add (global.get $started) (i64.const 2))))
  (func $one (type $same) (i64.const 1))
  (func $two (type $get) (i64.const 2))
  (func $takes (param i32) (result i64) (i64.const 3))

  ;; CHECK: = 2a
  (func $start_has_run (result i64) (global.get $started))

  ;; CHECK-NEXT: = 1
  (func $equal_types_match (result i64) (call_indirect $t (type $get) (i32.const 0)))

  ;; CHECK-NEXT: trap: indirect call type mismatch
  (func $wrong_type (result i64) (call_indirect $t (type $get) (i32.const 1)))

  ;; CHECK-NEXT: trap: uninitialized element
  (func $null (result i64) (call_indirect $t (type $get) (i32.const 2)))

  ;; CHECK-NEXT: trap: undefined element
  (func $past_end (result i64) (call_indirect $t (type $get) (i32.const 3)))

  ;; CHECK-NEXT: trap: undefined element
  (func $negative (result i64) (call_indirect $t (type $get) (i32.const -1)))

  ;; CHECK-NEXT: = 2
  (func $set (result i64)
    (table.set $t (i32.const 2) (global.get $chosen))
    (call_indirect $t (type $get) (i32.const 2)))

  ;; CHECK-NEXT: trap: out of bounds table access
  (func $set_past_end (result i64) (table.set $t (i32.const 3) (ref.null func)) (i64.const 0))

  ;; CHECK-NEXT: = 1
  (func $get (result i64) (i64.extend_i32_u (ref.is_null (table.get $host (i32.const 0)))))

  ;; CHECK-NEXT: trap: out of bounds table access
  (func $get_past_end (result i64) (i64.extend_i32_u (ref.is_null (table.get $host (i32.const 1)))))

  ;; CHECK-NEXT: = 2
  (func $grow (result i64)
    (drop (table.grow $t (ref.func $two) (i32.const 2)))
    (call_indirect $t (type $get) (i32.const 4)))

  ;; CHECK-NEXT: = ffffffff
  (func $grow_past_maximum (result i64) (i64.extend_i32_u (table.grow $t (ref.null func) (i32.const 3))))

  ;; CHECK-NEXT: = 1
  (func $grow_would_wrap (result i64)
    (drop (table.grow $other (ref.null func) (i32.const -1)))
    (i64.extend_i32_u (table.size $other)))

  ;; CHECK-NEXT: = 2
  (func $fill (result i64)
    (table.fill $t (i32.const 1) (ref.func $two) (i32.const 2))
    (call_indirect $t (type $get) (i32.const 2)))

  ;; CHECK-NEXT: trap: out of bounds table access
  (func $fill_past_end (result i64) (table.fill $t (i32.const 2) (ref.null func) (i32.const 2)) (i64.const 0))

  ;; CHECK-NEXT: = 1
  (func $copy (result i64)
    (table.copy $other $t (i32.const 0) (i32.const 0) (i32.const 1))
    (call_indirect $other (type $get) (i32.const 0)))

  ;; CHECK-NEXT: trap: out of bounds table access
  (func $copy_past_source (result i64) (table.copy $t $other (i32.const 0) (i32.const 0) (i32.const 2)) (i64.const 0))

  ;; CHECK-NEXT: = 2
  (func $init (result i64)
    (table.init $t $passive (i32.const 0) (i32.const 0) (i32.const 2))
    (call_indirect $t (type $get) (i32.const 0)))

  ;; CHECK-NEXT: trap: out of bounds table access
  (func $init_after_drop (result i64)
    (elem.drop $passive) (table.init $t $passive (i32.const 0) (i32.const 0) (i32.const 1)) (i64.const 0))

  (table (export "cases") funcref (elem
    $start_has_run $equal_types_match $wrong_type $null $past_end $negative $set $set_past_end $get $get_past_end
    $grow $grow_past_maximum $grow_would_wrap $fill $fill_past_end $copy $copy_past_source $init $init_after_drop)))
