; A handler leaves every register as it found it. To run one as a user, its privileged instructions are taken out.
; REQUIRES: mips
; RUN: irc-llc -march=mips %s -o %t.s
; RUN: irc-filecheck %s < %t.s
; RUN: sed -E '/^\t(m[ft]c0|di)/d; s/^\teret/\tjr $ra\n\tnop/' %t.s > %t.user.s
; RUN: run-on mips -O0 %t.user.s --exit=49
; RUN: sed 's/"hw1"/"hw9"/' %s | exits 1 irc-llc -march=mips 2>&1 | irc-filecheck %s --check-prefix=KIND
; KIND: cannot compile an interrupt handler of the unknown kind "hw9"
; RUN: echo 'define void @f(i32) "interrupt"="eic" { ret void }' | exits 1 irc-llc -march=mips 2>&1 | irc-filecheck %s --check-prefix=SHAPE
; SHAPE: cannot compile an interrupt handler that has parameters or a result

@count = global i32 3

define void @work() {
  %n = load volatile i32, ptr @count
  %cube = call i32 asm "li $$8, -1\0Ali $$4, -1\0Amult $1, $1\0Amflo $0", "=r,r,~{$8},~{$4},~{hi},~{lo}"(i32 %n)
  store volatile i32 %cube, ptr @count
  ret void
}

; CHECK-LABEL: handler:
; CHECK: mfc0 $k1, $14
; CHECK: ins $k1, $zero, 8, 4
; CHECK: mtc0 $k1, $12
; CHECK: jal work
; CHECK: di
; CHECK: mtc0 $k1, $14
; CHECK: eret
define void @handler() "interrupt"="hw1" {
  tail call void @work()
  ret void
}

; CHECK-LABEL: external:
; CHECK: ins $k1, $k0, 10, 6
; CHECK-NOT: $t0
; CHECK: eret
define void @external() "interrupt"="eic" {
  store volatile i32 0, ptr @count
  ret void
}

define i32 @main() {
  %kept = call i32 asm sideeffect "li $$8, 10\0Ali $$4, 12\0Ali $$2, 18\0Amtlo $$2\0Ajal handler\0Amflo $0\0Aaddu $0, $$8\0Aaddu $0, $$4", "={$3},~{$8},~{$4},~{$2},~{$31},~{memory}"()
  %n = load volatile i32, ptr @count
  %r = add i32 %kept, %n
  ret i32 %r
}
