; A thread-local variable that names the section of an ordinary one still works, as does the other.
; REQUIRES: all-targets
; RUN: run-on all %s --exit=42

@own = thread_local global i32 40, section "both"
@shared = global i32 2, section "both"

define i32 @main() {
  %a = load i32, ptr @own
  %b = load i32, ptr @shared
  %sum = add i32 %a, %b
  ret i32 %sum
}
