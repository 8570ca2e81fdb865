; The text is for reading, and holds only the routines that the module uses and does not define.
; RUN: irc-llc -march=mips32 -dialect=mars -asm-verbose %s -o - | irc-filecheck %s --implicit-check-not=printf
; RUN: sed 's/@putint/@fopen/' %s | not irc-llc -march=mips32 -dialect=spim 2>&1 | irc-filecheck %s --check-prefix=UNDEFINED
; RUN: sed 's/@main/@other/' %s | not irc-llc -march=mips32 -dialect=spim 2>&1 | irc-filecheck %s --check-prefix=MAIN
; MAIN: error: a program for the simulators needs a function `@main`

declare void @putint(i32)
declare void @never_called()

; CHECK: {{^}}main:
; CHECK: jal _main
; CHECK: _getint:
define i32 @getint() {
  ret i32 3
}

; CHECK: _main:
define i32 @main() {
entry:
  br label %while.body

; CHECK: .while.body:
; CHECK-NEXT: # %count = call i32 @getint()
; CHECK-NEXT: jal _getint
while.body:
  %count = call i32 @getint()
; UNDEFINED: error: `fopen` is not defined, and the simulators have no linker
; UNDEFINED: call void @fopen(i32 %count)
  call void @putint(i32 %count)
  %more = icmp eq i32 %count, 0
  br i1 %more, label %while.body, label %done

done:
  ret i32 0
}

; CHECK-NOT: _getint:
; CHECK: _putint:
; CHECK-NOT: _getint:
