; Address spaces 256, 257 and 258 are offsets from gs, fs and ss. Linux keeps the thread pointer in one of the first two.

; REQUIRES: i686, x86-64
; RUN: run-on x86-64 %s | irc-filecheck %s --check-prefix=OUT
; RUN: sed 's/(257)/(256)/g' %s | run-on i686 - | irc-filecheck %s --check-prefix=OUT
; RUN: irc-opt -O2 %s | run-on x86-64 - | irc-filecheck %s --check-prefix=OUT
; OUT: 1 7 11 15 20 20 3 90909

; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; CHECK-LABEL: indexed:
; CHECK: movl %gs:8(%rdi,%rsi,4), %eax
; CHECK-LABEL: in_stack:
; CHECK: %ss:(%rdi)

@area = internal thread_local global [128 x i32] zeroinitializer
@copy = internal global [128 x i32] zeroinitializer
@size = global i32 400
@format = private constant [25 x i8] c"%d %d %d %d %d %d %d %x\0A\00"
declare i32 @printf(ptr, ...)

define i32 @indexed(ptr addrspace(256) %base, i64 %index) {
  %p = getelementptr [4 x i32], ptr addrspace(256) %base, i64 0, i64 %index
  %q = getelementptr i8, ptr addrspace(256) %p, i32 8
  %v = load i32, ptr addrspace(256) %q
  ret i32 %v
}

define i32 @in_stack(ptr addrspace(258) %p) noinline {
  %v = load i32, ptr addrspace(258) %p
  ret i32 %v
}

define i32 @main() {
  %thread = call ptr @llvm.thread.pointer()
  %self = load ptr, ptr addrspace(257) null
  %same = icmp eq ptr %thread, %self
  %is_same = zext i1 %same to i32

  %plain = call ptr @llvm.threadlocal.address(ptr @area)
  %from = ptrtoint ptr %thread to i64
  %to = ptrtoint ptr %plain to i64
  %offset = sub i64 %to, %from
  %p = inttoptr i64 %offset to ptr addrspace(257)
  store i32 7, ptr addrspace(257) %p
  %stored = load volatile i32, ptr %plain
  atomicrmw add ptr addrspace(257) %p, i32 4 seq_cst
  %added = atomicrmw or ptr addrspace(257) %p, i32 4 seq_cst
  %pair = cmpxchg ptr addrspace(257) %p, i32 15, i32 20 seq_cst seq_cst
  %ored = extractvalue { i32, i1 } %pair, 0
  %flat = addrspacecast ptr %plain to ptr addrspace(258)
  %swapped = call i32 @in_stack(ptr addrspace(258) %flat)

  %rest = getelementptr i32, ptr addrspace(257) %p, i32 1
  %size = load volatile i32, ptr @size
  call void @llvm.memset(ptr addrspace(257) %rest, i8 9, i32 %size, i1 false)
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(257) %rest, align 4
  call void @llvm.memcpy(ptr @copy, ptr addrspace(257) %p, i32 403, i1 false)
  %first = load i32, ptr @copy
  %lane = load i32, ptr getelementptr (i32, ptr @copy, i32 3)
  %last = load i32, ptr getelementptr (i32, ptr @copy, i32 100)
  call i32 (ptr, ...) @printf(ptr @format, i32 %is_same, i32 %stored, i32 %added, i32 %ored, i32 %swapped, i32 %first, i32 %lane, i32 %last)
  ret i32 0
}
