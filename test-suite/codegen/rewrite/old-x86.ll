; Old forms of x86's intrinsics that become today's.
; REQUIRES: x86-64, avx2
; RUN: run-on x86-64 -mattr=+sse4.2 %s --exit=1

define i32 @main() {
  %old = call i64 @llvm.x86.sse42.crc32.64.8(i64 -4294967291, i8 7)
  %new = call i32 @llvm.x86.sse42.crc32.32.8(i32 5, i8 7)
  %wide = zext i32 %new to i64
  %agrees = icmp eq i64 %old, %wide
  %processor = alloca i32
  store i32 -1, ptr %processor
  %time = call i64 @llvm.x86.rdtscp(ptr %processor)
  %number = load i32, ptr %processor
  %is_written = icmp ne i32 %number, -1
  %has_started = icmp ne i64 %time, 0
  %ran = and i1 %is_written, %has_started
  %all = and i1 %agrees, %ran
  %status = zext i1 %all to i32
  ret i32 %status
}
declare i32 @llvm.x86.sse42.crc32.32.8(i32, i8)
declare i64 @llvm.x86.sse42.crc32.64.8(i64, i8)
declare i64 @llvm.x86.rdtscp(ptr)
