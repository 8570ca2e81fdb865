; An exported function is the program's C library, so a library call reaches it.
; REQUIRES: all-targets, spim
; RUN: run-on all %s --dynamic --exit=42
; RUN: exits 42 run-spim %s

@size = global i32 1
@byte = global i8 0

define ptr @memset(ptr %start, i32 %value) noinline {
  store i8 42, ptr @byte
  ret ptr %start
}

define i32 @main() {
  %slot = alloca i8
  %size = load volatile i32, ptr @size
  call void @llvm.memset.p0.i32(ptr %slot, i8 7, i32 %size, i1 true)
  %byte = load volatile i8, ptr @byte
  %status = zext i8 %byte to i32
  ret i32 %status
}
