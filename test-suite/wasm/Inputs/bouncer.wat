;; The other module of tail-calls.wat.
(module
  (table (export "table") 1 funcref)
  (func (export "plain") (param i32) (result i64) (i64.extend_i32_u (i32.add (local.get 0) (i32.const 1))))
  (func $back (param i64) (result i64)
    (return_call_indirect (param i32) (result i64) (i32.wrap_i64 (i64.sub (local.get 0) (i64.const 1))) (i32.const 0)))
  (func (export "bounce") (param i32) (result i64) (return_call $back (i64.extend_i32_u (local.get 0)))))
