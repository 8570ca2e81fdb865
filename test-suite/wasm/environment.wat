;; A module sees only the variables that IRC_WASI_ENV names.
;; REQUIRES: x86-64
;; RUN: irc-wasm -emit-runtime -o %t.c
;; RUN: irc-wasm %s | irc-llc -o %t.s
;; RUN: x86_64-linux-gnu-gcc %t.s %t.c -o %t
;; RUN: seen() { env -i A=1 AB=2 B=C=3 EMPTY= "$@" %t | tr '\0' ' '; }
;; RUN: test "$(seen)" = 0
;; RUN: test "$(seen IRC_WASI_ENV=)" = 0
;; RUN: test "$(seen IRC_WASI_ENV=A)" = '1A=1 '
;; RUN: test "$(seen IRC_WASI_ENV=EMPTY,,UNSET,AB,AB,)" = '2AB=2 EMPTY= '
;; RUN: test "$(seen IRC_WASI_ENV=B=C,ABC,a)" = 0
(module
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $get (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory 1)

  ;; Prints the count as a digit, and then the text.
  (func (export "_start")
    (drop (call $sizes (i32.const 8) (i32.const 12)))
    (drop (call $get (i32.const 100) (i32.const 1001)))
    (i32.store8 (i32.const 1000) (i32.add (i32.load (i32.const 8)) (i32.const 48)))
    (i32.store (i32.const 0) (i32.const 1000))
    (i32.store (i32.const 4) (i32.add (i32.load (i32.const 12)) (i32.const 1)))
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))))
