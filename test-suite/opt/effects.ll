; Effects come from the table of intrinsics and from `memory`, through groups and whatever an intrinsic's declaration says.
; RUN: irc-opt -passes=early-cse,dce %s | irc-filecheck %s

declare double @llvm.tan.f64(double)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1) memory(none)
declare void @anything() nounwind willreturn
declare void @reads() #0

; CHECK-LABEL: @f(
; CHECK-NEXT:  %first = load
; CHECK-NEXT:  call void @llvm.prefetch
; CHECK-NEXT:  call void @llvm.memset
; CHECK-NEXT:  %third = load
; CHECK-NEXT:  %sum = add i8 %first, %third
define i8 @f(ptr %p, double %x) {
  %first = load i8, ptr %p
  %unused = call double @llvm.tan.f64(double %x)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 1)
  call void @reads()
  call void @anything() memory(argmem: read)
  %second = load i8, ptr %p
  call void @llvm.memset.p0.i32(ptr %p, i8 1, i32 1, i1 false)
  %third = load i8, ptr %p
  %sum = add i8 %second, %third
  %all = mul i8 %sum, %first
  ret i8 %all
}

; The later of two attributes with one keyword holds.
; CHECK: attributes #0 = { memory(read) nounwind willreturn }
attributes #0 = { memory(readwrite) nounwind }
attributes #0 = { memory(read, argmem: read) willreturn }
