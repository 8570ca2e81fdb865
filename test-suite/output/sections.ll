; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefixes=CHECK,PIC
; RUN: irc-llc -march=x86-64 -relocation-model=static %s -o - | irc-filecheck %s --check-prefixes=CHECK,STATIC

$shared = comdat any

; CHECK: .section .bss,"aw",@nobits
; CHECK: huge:
; CHECK-NEXT: .zero 8000000000
@huge = global [1000000000 x i64] zeroinitializer

; CHECK: .data
; CHECK: sparse:
; CHECK-NEXT: .long 1, 0, 2
; CHECK-NEXT: .zero 4000000
@sparse = global { [3 x i32], [1000000 x i32] } { [3 x i32] [i32 1, i32 0, i32 2], [1000000 x i32] zeroinitializer }

; CHECK: .section .rodata.str1.1,"aMS",@progbits,1
; CHECK-NEXT: .L.str:
; CHECK-NEXT: .asciz "text"
@.str = private unnamed_addr constant [5 x i8] c"text\00"

; PIC: .section .data.rel.ro,"aw",@progbits
; STATIC: .section .rodata,"a",@progbits
; CHECK: table:
@table = constant ptr @.str

; CHECK: .section .tbss,"awT",@nobits
; CHECK: .section .tdata,"awT",@progbits
@zero = thread_local global i32 0
@one = thread_local global i32 1

; CHECK: .section .rodata.shared,"aG",@progbits,shared,comdat
; CHECK-NEXT: .weak shared
; CHECK-NEXT: .hidden shared
@shared = linkonce_odr hidden constant i32 1, comdat

; One section has one set of flags, whichever global comes first.
; CHECK: .section mixed,"aw",@progbits
; CHECK-NOT: .section
; CHECK: variable:
@fixed = constant i32 1, section "mixed"
@variable = global i32 1, section "mixed"

; CHECK: .section kept,"aR",@progbits
@used = internal constant i32 1, section "kept"
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"

; CHECK: .comm tentative, 12, 8
@tentative = common global [3 x i32] zeroinitializer, align 8

; CHECK-NOT: {{elsewhere|unused|llvm}}
@elsewhere = available_externally global i32 1
@unused = external hidden global i32
; CHECK: .section .note.GNU-stack
