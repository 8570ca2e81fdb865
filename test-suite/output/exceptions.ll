; Exceptions pass through irc's frames and gcc's: catches, cleanups, a call with no landing pad, and a filter.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/thrower.cpp | grep -v 'gcc cleanup' | irc-filecheck %s
; RUN: run-on all %s %S/Inputs/thrower.cpp --dynamic -O2 -- -Wl,-z,text | grep -c 'gcc cleanup' | irc-filecheck %s --check-prefix=GCC
; RUN: { cat %s; echo '!llvm.module.flags = !{!90} !90 = !{i32 1, !"Code Model", i32 4}'; } > %t.large.ll
; RUN: run-on x86-64 %t.large.ll %S/Inputs/thrower.cpp --dynamic | grep -v 'gcc cleanup' | irc-filecheck %s
; RUN: irc-llc -march=x86-64 %t.large.ll -o - | irc-filecheck %s --check-prefix=LARGE
; LARGE: .cfi_personality 0x9c,
; LARGE-NEXT: .cfi_lsda 0x1c,
; LARGE: .byte -1, -100
; LARGE: .quad .L{{[0-9]+}}.pointer-.
; CHECK: result 0
; CHECK-NEXT: irc cleanup
; CHECK-NEXT: result 111
; CHECK-NEXT: irc cleanup
; CHECK-NEXT: result 202
; CHECK-NEXT: irc cleanup
; CHECK-NEXT: gcc caught text
; CHECK-NEXT: allowed
; CHECK-NEXT: filtered -1
; CHECK-NEXT: allowed
; GCC: 11

@_ZTIi = external constant ptr
@_ZTId = external constant ptr
@_ZTIc = external constant ptr
@cleaning = private constant [12 x i8] c"irc cleanup\00"

declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch()
declare i32 @llvm.eh.typeid.for.p0(ptr)
declare i32 @puts(ptr) nounwind
declare void @thrower(i32)

define internal void @plain(i32 %kind) noinline {
  call void @thrower(i32 %kind)
  call void asm sideeffect "", ""()
  ret void
}

define internal void @cleans(i32 %kind) personality ptr @__gxx_personality_v0 {
  call void @thrower(i32 0)
  invoke void @plain(i32 %kind) to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call i32 @puts(ptr @cleaning)
  resume { ptr, i32 } %exception
}

define i32 @catches(i32 %kind) personality ptr @__gxx_personality_v0 {
  %kept = mul i32 %kind, 100
  invoke void @cleans(i32 %kind) to label %done unwind label %pad
done:
  ret i32 %kept
pad:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTId catch ptr @_ZTIi
  %header = extractvalue { ptr, i32 } %exception, 0
  %selector = extractvalue { ptr, i32 } %exception, 1
  %object = call ptr @__cxa_begin_catch(ptr %header)
  %int.id = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %is.int = icmp eq i32 %selector, %int.id
  br i1 %is.int, label %int, label %double
int:
  %int.value = load i32, ptr %object
  br label %caught
double:
  %double.value = load double, ptr %object
  %truncated = fptosi double %double.value to i32
  br label %caught
caught:
  %value = phi i32 [ %int.value, %int ], [ %truncated, %double ]
  call void @__cxa_end_catch()
  %result = add i32 %kept, %value
  ret i32 %result
}

define i32 @filters(i32 %kind) personality ptr @__gxx_personality_v0 {
  invoke void @thrower(i32 %kind) to label %done unwind label %pad
done:
  ret i32 0
pad:
  %exception = landingpad { ptr, i32 } filter [2 x ptr] [ptr @_ZTIi, ptr @_ZTIc]
  %header = extractvalue { ptr, i32 } %exception, 0
  %selector = extractvalue { ptr, i32 } %exception, 1
  call ptr @__cxa_begin_catch(ptr %header)
  call void @__cxa_end_catch()
  ret i32 %selector
}
