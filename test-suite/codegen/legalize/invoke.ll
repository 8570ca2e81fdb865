; Exceptions reach landing pads with their phis and selectors, and `resume` sends them on.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/show.c %S/Inputs/thrower.cpp | irc-filecheck %s --match-full-lines

declare void @show(i32)
declare void @show_double(double)
declare double @maybe_throw(i32)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @llvm.eh.typeid.for.p0(ptr)
@_ZTIi = external constant ptr
@_ZTIc = external constant ptr

define { double, i64, i64, i64 } @cleaned(i32 %first, i32 %second) personality ptr @__gxx_personality_v0 {
entry:
  %a = invoke double @maybe_throw(i32 %first) to label %next unwind label %cleanup
next:
  %b = invoke double @maybe_throw(i32 %second) to label %done unwind label %cleanup
done:
  %sum = fadd double %a, %b
  %result = insertvalue { double, i64, i64, i64 } zeroinitializer, double %sum, 0
  ret { double, i64, i64, i64 } %result
cleanup:
  %so.far = phi double [ 0.0, %entry ], [ %a, %next ]
  %exception = landingpad { ptr, i32 } cleanup
  call void @show_double(double %so.far)
  resume { ptr, i32 } %exception
}

define void @try(i32 %first, i32 %second) personality ptr @__gxx_personality_v0 {
  %result = invoke { double, i64, i64, i64 } @cleaned(i32 %first, i32 %second) to label %done unwind label %pad
done:
  %sum = extractvalue { double, i64, i64, i64 } %result, 0
  call void @show_double(double %sum)
  ret void
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIc catch ptr @_ZTIi
  %object = extractvalue { ptr, i32 } %exception, 0
  %selector = extractvalue { ptr, i32 } %exception, 1
  %int = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is.int = icmp eq i32 %selector, %int
  %shown = select i1 %is.int, i32 %second, i32 -1
  call ptr @__cxa_begin_catch(ptr %object)
  call void @show(i32 %shown)
  call void @__cxa_end_catch()
  ret void
}

define i32 @main() {
; CHECK: 3
  call void @try(i32 0, i32 0)
; CHECK-NEXT: 1.5
; CHECK-NEXT: 1
  call void @try(i32 0, i32 1)
; CHECK-NEXT: 0
; CHECK-NEXT: -1
  call void @try(i32 2, i32 0)
  ret i32 0
}
