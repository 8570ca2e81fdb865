; Two modules share a `common` variable that `.comm` cannot describe, under both linkers.
; REQUIRES: all-targets, ld.lld-22
; RUN: grep common %s | grep '^@' > %t.ll
; RUN: run-on all %s %t.ll -O2 --exit=12
; RUN: mkdir -p %t.bin && ln -sf "$(command -v ld.lld-22)" %t.bin/ld.lld
; RUN: run-on x86-64,i686 %s %t.ll -O2 --exit=12 -- -B%t.bin -fuse-ld=lld

@anchor = thread_local global i32 5
@threaded = common thread_local global i32 0
@placed = common global i32 0, section "mine"

define i32 @main() {
  store volatile i32 7, ptr @threaded
  %first = load volatile i32, ptr @anchor
  %second = load volatile i32, ptr @threaded
  %third = load volatile i32, ptr @placed
  %two = add i32 %first, %second
  %sum = add i32 %two, %third
  %from = ptrtoint ptr @anchor to i32
  %to = ptrtoint ptr @threaded to i32
  %distance = sub i32 %to, %from
  %in.block = icmp ult i32 %distance, 256
  %status = select i1 %in.block, i32 %sum, i32 1
  ret i32 %status
}
