; Allocas share a slot exactly when no path has both alive.
; REQUIRES: all-targets
; RUN: run-on all -O2 %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show(i32)

define void @same(ptr %a, ptr %b) {
  %equal = icmp eq ptr %a, %b
  %number = zext i1 %equal to i32
  call void @show(i32 %number)
  ret void
}

define i32 @main() {
entry:
  %first = alloca [400 x i8]
  %second = alloca [300 x i8]
  %carried = alloca [200 x i8]
  %unmarked = alloca [100 x i8]
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %second)
; It is still alive when the loop starts the other two again.
  call void @llvm.lifetime.start.p0(ptr %carried)
  br i1 %again, label %loop, label %done
done:
; CHECK: 1
; CHECK-NEXT: 0
; CHECK-NEXT: 0
  call void @same(ptr %first, ptr %second)
  call void @same(ptr %first, ptr %carried)
  call void @same(ptr %first, ptr %unmarked)
  ret i32 0
}
