; REQUIRES: x86-64
; RUN: irc-opt -passes=gvn -verify-each %s | irc-filecheck %s --check-prefix=GVN
; RUN: irc-opt -passes=inferattrs,dse -verify-each %s | irc-filecheck %s --check-prefix=DSE
; RUN: irc-opt -passes=memcpyopt -verify-each %s | irc-filecheck %s --check-prefix=COPY
; RUN: irc-opt -passes=inferattrs,gvn,memcpyopt,dse %s | run-on x86-64 -
target triple = "x86_64-linux-gnu"

@table = constant { i16, [2 x i8] } { i16 513, [2 x i8] c"\03\04" }
@replaceable = weak constant i32 1
@one = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
@other = global [8 x i32] zeroinitializer
declare noalias ptr @malloc(i64)
declare void @free(ptr)

define void @unknown(ptr %p) {
  store i32 40, ptr %p
  ret void
}

; Each store is apart from %p for another reason: its offset, its object, `noalias`, and its type.
; GVN-LABEL: @apart(
; GVN-NOT: load
; GVN: ret i32 1
define i32 @apart(ptr %p, ptr noalias %q, ptr %r) {
  %slot = alloca i32
  store i32 1, ptr %p, !tbaa !3
  %next = getelementptr i32, ptr %p, i64 1
  store i32 2, ptr %next
  store i32 3, ptr %slot
  store i32 4, ptr %q
  store float 5.0, ptr %r, !tbaa !4
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}

; GVN-LABEL: @may_overlap(
; GVN: %x = load i32, ptr %p
; GVN: %y = load i32, ptr %slot
define i32 @may_overlap(ptr %p, ptr %r) {
  %slot = alloca i32
  store i32 1, ptr %p, !tbaa !3
  store i8 2, ptr %r, !tbaa !5
  %x = load i32, ptr %p, !tbaa !3
  store i32 3, ptr %slot
  call void @unknown(ptr %slot)
  %y = load i32, ptr %slot
  %sum = add i32 %x, %y
  ret i32 %sum
}

; GVN-LABEL: @constants(
; GVN-NEXT: %y = load i32, ptr @replaceable
; GVN-NEXT: add i32 67305985, %y
define i32 @constants() {
  %x = load i32, ptr @table
  %y = load i32, ptr @replaceable
  %sum = add i32 %x, %y
  ret i32 %sum
}

; The load moves to the one edge that brings nothing.
; GVN-LABEL: @merges(
; GVN: load i32, ptr %p
; GVN: join:
; GVN-NEXT: phi i32
; GVN-NEXT: ret i32
define i32 @merges(ptr %p, i1 %c) {
entry:
  br i1 %c, label %writes, label %join
writes:
  store i32 7, ptr %p
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}

; What one turn stores, the next loads.
; GVN-LABEL: @carries(
; GVN: loop:
; GVN-NOT: load
; GVN: ret i32
define i32 @carries(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %next = add i64 %i, 1
  %to = getelementptr i32, ptr %p, i64 %next
  %y = shl i32 %x, 1
  store i32 %y, ptr %to
  %more = icmp ne i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}

; DSE-LABEL: @overwritten(
; DSE-NEXT: store i32 2, ptr %p
; DSE-NEXT: %seen = load i32, ptr %q
; DSE-NEXT: store i32 3, ptr %p
; DSE-NEXT: call void @unknown(ptr %q)
; DSE-NEXT: store i32 4, ptr %p
; DSE-NEXT: ret i32 %seen
define i32 @overwritten(ptr %p, ptr %q) {
  %slot = alloca i32
  store i32 1, ptr %p
  store i32 2, ptr %p
  %seen = load i32, ptr %q
  store i32 3, ptr %p
  call void @unknown(ptr %q)
  store i32 4, ptr %p
  store i32 5, ptr %slot
  %cell = call ptr @malloc(i64 4)
  store i32 6, ptr %cell
  call void @free(ptr %cell)
  ret i32 %seen
}

; COPY-LABEL: @through_slot(
; COPY: call void @llvm.memcpy.p0.p0.i64(ptr {{.*}}@other, ptr {{.*}}@one, i64 32
; COPY: store i32 0, ptr @one
; COPY-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr @other, ptr %slot, i64 16
define i32 @through_slot() {
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr @one, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @other, ptr %slot, i64 32, i1 false)
  store i32 0, ptr @one
  call void @llvm.memcpy.p0.p0.i64(ptr @other, ptr %slot, i64 16, i1 false)
  %x = load i32, ptr @other
  ret i32 %x
}

define i32 @main() {
  %a = call i32 @through_slot()
  %b = call i32 @may_overlap(ptr @one, ptr @one)
  %c = call i32 @merges(ptr @one, i1 false)
  %d = call i32 @carries(ptr @one)
  %e = call i32 @overwritten(ptr @other, ptr @other)
  %f = call i32 @constants()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %ef
  %is_wrong = icmp ne i32 %sum, 67306049
  %wrong = zext i1 %is_wrong to i32
  ret i32 %wrong
}

!1 = !{!"int", !6, i64 0}
!2 = !{!"float", !6, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!6, !6, i64 0}
!6 = !{!"char", !7, i64 0}
!7 = !{!"root"}
