; Masked accesses touch only the lanes that are on, so a null pointer in another lane is harmless.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c | irc-filecheck %s --match-full-lines

declare void @show_bytes(ptr, i32)
@source = constant [4 x i8] c"\01\02\03\04"
@out = global [4 x i8] zeroinitializer

define void @show_vector(<4 x i8> %lanes) {
  store <4 x i8> %lanes, ptr @out, align 1
  call void @show_bytes(ptr @out, i32 4)
  store i32 0, ptr @out, align 1
  ret void
}

define void @all(<4 x i1> %mask, <4 x i8> %other) {
; CHECK: a002a204
  %loaded = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr align 1 @source, <4 x i1> %mask, <4 x i8> %other)
  call void @show_vector(<4 x i8> %loaded)
; CHECK-NEXT: 02a201a0
  %expanded = call <4 x i8> @llvm.masked.expandload.v4i8(ptr @source, <4 x i1> %mask, <4 x i8> %other)
  %reversed = call <4 x i8> @llvm.vector.reverse.v4i8(<4 x i8> %expanded)
  call void @show_vector(<4 x i8> %reversed)
; CHECK-NEXT: a001a201
  %gathered = call <4 x i8> @llvm.masked.gather.v4i8.v4p0(<4 x ptr> <ptr null, ptr @source, ptr null, ptr @source>,
    i32 1, <4 x i1> %mask, <4 x i8> %other)
  call void @show_vector(<4 x i8> %gathered)
; CHECK-NEXT: 00a100a3
  call void @llvm.masked.store.v4i8.p0(<4 x i8> %other, ptr @out, i32 1, <4 x i1> %mask)
  call void @show_bytes(ptr @out, i32 4)
; CHECK-NEXT: a1a300a3
  call void @llvm.masked.compressstore.v4i8(<4 x i8> %other, ptr @out, <4 x i1> %mask)
  call void @show_bytes(ptr @out, i32 4)
; CHECK-NEXT: a3a300a3
  call void @llvm.masked.scatter.v4i8.v4p0(<4 x i8> %other, <4 x ptr> <ptr null, ptr @out, ptr null, ptr @out>, <4 x i1> %mask)
  call void @show_bytes(ptr @out, i32 4)
  ret void
}

define i32 @main() {
  call void @all(<4 x i1> <i1 0, i1 1, i1 0, i1 1>, <4 x i8> <i8 u0xA0, i8 u0xA1, i8 u0xA2, i8 u0xA3>)
  ret i32 0
}
