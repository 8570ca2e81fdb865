; The return address moves down for a tail call with more stack arguments, and its address follows it.
; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s --exit=8

define tailcc i32 @many(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i, i32 %j) noinline {
  %sum = add i32 %a, %j
  ret i32 %sum
}

define tailcc i32 @few() noinline {
  %slot = call ptr @llvm.addressofreturnaddress()
  %held = load ptr, ptr %slot
  store volatile ptr null, ptr %slot
  %seen = call ptr @llvm.returnaddress(i32 0)
  store volatile ptr %seen, ptr @cleared
  store volatile ptr %held, ptr %slot
  %read = load volatile ptr, ptr @cleared
  %is_same = icmp eq ptr %read, null
  %one = zext i1 %is_same to i32
  %sum = tail call tailcc i32 @many(i32 %one, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 7)
  ret i32 %sum
}

@cleared = global ptr null

define i32 @main() {
  %sum = call tailcc i32 @few()
  ret i32 %sum
}
