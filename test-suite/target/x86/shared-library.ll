; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o %t.64.s
; RUN: irc-llc -march=x86 %s -o %t.32.s
; RUN: irc-filecheck %s < %t.64.s
; RUN: irc-filecheck %s --check-prefix=I686 < %t.32.s
; RUN: x86_64-linux-gnu-gcc -shared -Wl,-z,text %t.64.s -o %t.64.so
; RUN: i686-linux-gnu-gcc -shared -Wl,-z,text %t.32.s -o %t.32.so
; RUN: run-on x86-64 --dynamic %S/Inputs/main.ll -- %t.64.so | irc-filecheck %s --check-prefix=OUT
; RUN: run-on i686 --dynamic %S/Inputs/main.ll -- %t.32.so | irc-filecheck %s --check-prefix=OUT
; RUN: run-on i686,x86-64 %S/Inputs/main.ll %s | irc-filecheck %s --check-prefix=OUT
; RUN: run-on i686,x86-64 %S/Inputs/main.ll %s -relocation-model=static | irc-filecheck %s --check-prefix=OUT
; OUT: 5 20 300 4000

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@exported = global i32 1
@general = thread_local global i32 20
@local = internal thread_local(localdynamic) global i32 300
@initial = thread_local(initialexec) global i32 4000

declare i32 @printf(ptr, ...)

; CHECK-LABEL: report:
; CHECK-DAG: exported@GOTPCREL(%rip)
; CHECK-DAG: general@TLSGD(%rip), %rdi
; CHECK-DAG: initial@GOTTPOFF(%rip)
; CHECK: printf@PLT
; I686-LABEL: report:
; I686-DAG: exported@GOT(%e
; I686-DAG: general@TLSGD(,%ebx,1), %eax
; I686-DAG: initial@GOTNTPOFF(%e
; I686: call *printf@GOT(%e
define void @report() {
  %a = load i32, ptr @exported
  %b = load i32, ptr @general
  %c = load i32, ptr @local
  %d = load i32, ptr @initial
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}
