; What comes before a function's prologue, or in its place.
; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s --exit=107

module asm "__fentry__: mov $100, %eax // as if the function had counted its calls"
module asm "ret"

define i32 @traced() naked "fentry-call"="true" "frame-pointer"="all" sspreq {
  call void asm sideeffect "ret", "~{ebx}"()
  unreachable
}

define void @signed() !func_sanitize !0 {
  ret void
}

define i32 @main() {
  %a = call i32 @traced()
  %b = load volatile i32, ptr getelementptr (i8, ptr @signed, i32 -4)
  %r = add i32 %a, %b
  ret i32 %r
}

!0 = !{i32 -1056584962, i32 7}
