; `#pragma clang section` names a section for each kind of global, and `!associated` ties one to another global.
; REQUIRES: all-targets
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=TEXT
; RUN: run-on all %s -O2 -- -Wl,--gc-sections,-z,start-stop-gc | irc-filecheck %s
; CHECK: 0 1 2 1 3 4 notes 1

; TEXT: .section my_text,"ax",@progbits
; TEXT: .section my_bss,"aw",@nobits
; TEXT: .section my_data,"aw",@progbits
; TEXT: .section my_rodata,"a",@progbits
; TEXT: .section my_relro,"aw",@progbits
; TEXT: .section .tdata
; TEXT: .comm tentative
; TEXT: .section notes,"awo",@progbits,zero
@zero = internal global i32 0 #0
@one = global i32 1 #0
@two = constant i32 2 #0
@pointer = constant ptr @one #0
@threaded = thread_local global i32 1 #0
@tentative = common global i32 0 #0
@kept = internal global i32 4, section "notes", !associated !0
@unused = internal global i32 9, section "unused_data"
@dropped = internal global i32 5, section "notes", !associated !1

@__start_my_bss = external global i32
@__start_my_data = external global i32
@__start_my_rodata = external global i32
@__start_my_relro = external global ptr
@__start_my_text = external global i8
@__start_notes = external global i32
@__stop_notes = external global i32
@format = private constant [28 x i8] c"%d %d %d %d %d %d notes %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @three() "implicit-section-name"="my_text" {
  ret i32 3
}

define i32 @main() {
  ; The linker keeps only what is used by its own name.
  load volatile i32, ptr @zero
  load volatile i32, ptr @two
  load volatile ptr, ptr @pointer
  call i32 @three()

  %zero = load i32, ptr @__start_my_bss
  %one = load i32, ptr @__start_my_data
  %two = load i32, ptr @__start_my_rodata
  %pointer = load ptr, ptr @__start_my_relro
  %pointee = load i32, ptr %pointer
  %three = call i32 @__start_my_text()
  %note = load i32, ptr @__start_notes
  %bytes = sub i32 ptrtoint (ptr @__stop_notes to i32), ptrtoint (ptr @__start_notes to i32)
  %notes = udiv i32 %bytes, 4
  call i32 (ptr, ...) @printf(ptr @format, i32 %zero, i32 %one, i32 %two, i32 %pointee, i32 %three, i32 %note, i32 %notes)
  ret i32 0
}

attributes #0 = { "bss-section"="my_bss" "data-section"="my_data" "rodata-section"="my_rodata" "relro-section"="my_relro" }
!0 = !{ptr @zero}
!1 = !{ptr @unused}
