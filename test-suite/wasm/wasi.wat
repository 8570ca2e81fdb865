;; The program exits with 143, or with the number of the first expectation that fails.
;; REQUIRES: all-targets
;; RUN: echo typed > %t.in
;; RUN: IRC_WASI_ENV=__WORD __WORD=hello run-wasm all %s --stdin=%t.in --exit=143 | irc-filecheck %s
;; CHECK: __WORD=hellotyped
(module
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_sizes_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $environ_sizes_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $environ_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock_time_get (param i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "clock_res_get" (func $clock_res_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $fd_read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_close" (func $fd_close (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_fdstat_get" (func $fd_fdstat_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_prestat_get" (func $fd_prestat_get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_seek" (func $fd_seek (param i32 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "proc_raise" (func $raise (param i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 32) "__WORD=h")
  (global $count (mut i32) (i32.const 0))

  (func $expect (param i32 i32)
    (global.set $count (i32.add (global.get $count) (i32.const 1)))
    (if (i32.ne (local.get 0) (local.get 1)) (then (call $exit (global.get $count)))))

  (func $find_and_print (param $entry i32)
    (if (i64.ne (i64.load (i32.load (local.get $entry))) (i64.load (i32.const 32)))
      (then (return (call $find_and_print (i32.add (local.get $entry) (i32.const 4))))))
    (i32.store (i32.const 0) (i32.load (local.get $entry)))
    (i32.store (i32.const 4) (i32.const 12))
    (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16))))

  (func (export "_start")
    ;; One argument, whose text starts the buffer.
    (call $expect (i32.const 0) (call $args_sizes_get (i32.const 16) (i32.const 20)))
    (call $expect (i32.const 1) (i32.load (i32.const 16)))
    (call $expect (i32.const 0) (call $args_get (i32.const 16) (i32.const 100)))
    (call $expect (i32.const 100) (i32.load (i32.const 16)))
    ;; The environment, then standard input, go to standard output.
    (call $expect (i32.const 0) (call $environ_sizes_get (i32.const 16) (i32.const 20)))
    (call $expect (i32.const 0) (call $environ_get (i32.const 1024) (i32.const 8192)))
    (call $find_and_print (i32.const 1024))
    (i64.store (i32.const 0) (i64.const 0x40_00000100))
    (call $expect (i32.const 0) (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
    (call $expect (i32.const 0) (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))
    (call $expect (i32.const 6) (i32.load (i32.const 16)))
    ;; The time is past 2020, and random bytes are not all zero.
    (call $expect (i32.const 0) (call $clock_time_get (i32.const 0) (i64.const 0) (i32.const 16)))
    (call $expect (i32.const 1) (i64.gt_u (i64.load (i32.const 16)) (i64.const 1_600_000_000_000_000_000)))
    (call $expect (i32.const 28) (call $clock_res_get (i32.const 4) (i32.const 16)))
    (call $expect (i32.const 0) (call $random_get (i32.const 60000) (i32.const 1000)))
    (call $expect (i32.const 0) (i64.eqz (i64.load (i32.const 60992))))
    ;; Pointers that are out of bounds, or would wrap, give EFAULT.
    (call $expect (i32.const 21) (call $args_sizes_get (i32.const 16) (i32.const 65533)))
    (call $expect (i32.const 21) (call $args_get (i32.const 16) (i32.const 65535)))
    (call $expect (i32.const 21) (call $environ_get (i32.const -4) (i32.const 8192)))
    (call $expect (i32.const 21) (call $clock_res_get (i32.const 1) (i32.const 65529)))
    (call $expect (i32.const 21) (call $random_get (i32.const 2) (i32.const -1)))
    (call $expect (i32.const 21) (call $fd_fdstat_get (i32.const 1) (i32.const 65513)))
    (call $expect (i32.const 21) (call $fd_write (i32.const 1) (i32.const 0) (i32.const 0x20000000) (i32.const 16)))
    (call $expect (i32.const 21) (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 65533)))
    (i32.store (i32.const 0) (i32.const 65531))
    (call $expect (i32.const 21) (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))
    (call $expect (i32.const 21) (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 16)))
    ;; There are no other files.
    (call $expect (i32.const 8) (call $fd_write (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 16)))
    (call $expect (i32.const 8) (call $fd_write (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 16)))
    (call $expect (i32.const 8) (call $fd_prestat_get (i32.const 3) (i32.const 16)))
    (call $expect (i32.const 8) (call $fd_seek (i32.const 3) (i64.const 0) (i32.const 0) (i32.const 16)))
    (call $expect (i32.const 0) (call $fd_close (i32.const 1)))
    (call $expect (i32.const 8) (call $fd_write (i32.const 1) (i32.const 0) (i32.const 0) (i32.const 16)))
    ;; A signal that is ignored does nothing, and one that terminates gives 128 and its number.
    (call $expect (i32.const 0) (call $raise (i32.const 16)))
    (call $expect (i32.const 28) (call $raise (i32.const 31)))
    (drop (call $raise (i32.const 15)))))
