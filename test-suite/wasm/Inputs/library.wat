(module
  (memory (export "memory") 1)
  (table (export "table") funcref (elem $halve))
  (global (export "counter") (mut i64) (i64.const 40))
  (func $halve (param f32) (result f32) (f32.mul (local.get 0) (f32.const 0.5)))
  (func (export "grow")
    (drop (memory.grow (i32.const 1)))
    (i64.store (i32.const 70000) (i64.const 3))))
