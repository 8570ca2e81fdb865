;; A host with its own main gives a reactor what it may see, catches its traps and goes on.
;; REQUIRES: all-targets
;; RUN: rm -rf %t; mkdir %t; cd %t
;; RUN: IRC_WASI_DIRS=.::/unasked run-wasm all %s %S/Inputs/embedder.c | irc-filecheck %s --match-full-lines
(module
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $variables (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_prestat_dir_name" (func $folder (param i32 i32 i32) (result i32)))
  (import "host" "nest" (func $nest))
  (import "host" "reverse" (func $reverse (param v128) (result v128)))
  (memory $private 1)
  (memory $shared (export "memory") 1)
  (global $count (mut i32) (i32.const 0))
  (func $add (param i32) (global.set $count (i32.add (global.get $count) (local.get 0))))
  (func (export "count") (result i32) (global.get $count))

  ;; Instantiation sets it up, and the export does not do so again.
  ;; CHECK: instantiated: fine, 1
  ;; CHECK-NEXT: initialised: fine, 1
  (func (export "_initialize") (call $add (i32.const 1)))

  ;; What was done before a trap stays done.
  ;; CHECK-NEXT: fail: unreachable, 11
  (func (export "fail") (call $add (i32.const 10)) (unreachable))

  ;; CHECK-NEXT: recurse: call stack exhausted, 11
  ;; CHECK-NEXT: recurse: call stack exhausted, 11
  (func $recurse (export "recurse") (call $recurse) (call $add (i32.const 1)))

  ;; CHECK-NEXT: inner: unreachable, 21
  ;; CHECK-NEXT: nest: exit, 21
  ;; CHECK-NEXT: status 256
  (func (export "nest") (call $nest) (call $exit (i32.const 256)))

  ;; CHECK-NEXT: second KEY=value /given 8
  (func (export "look") (result i32)
    (drop (call $args (i32.const 0) (i32.const 94)))
    (drop (call $variables (i32.const 0) (i32.const 200)))
    (drop (call $folder (i32.const 3) (i32.const 300) (i32.const 50)))
    (call $folder (i32.const 4) (i32.const 400) (i32.const 50)))

  ;; C sees a vector as its bytes in memory.
  ;; CHECK-NEXT: ponmlkjihgfedcbA
  (func (export "mirror") (param v128) (result v128)
    (call $reverse (i32x4.sub (local.get 0) (v128.const i32x4 32 0 0 0))))

  ;; CHECK-NEXT: 0 of the new pages are resident
  (func (export "grow") (drop (memory.grow $shared (i32.const 1000)))))
