; A statement may overwrite the return address, `$gp` and the frame pointer, under any name, and the code goes on.
; REQUIRES: mips, mipsel
; RUN: run-on mips,mipsel %s --exit=47

@five = global i32 5

define internal i32 @leaf(i32 %a) noinline {
  %local = alloca i32
  store i32 %a, ptr %local
  %r = call i32 asm sideeffect "move $$31, $$0 // \22quoted\0Amove $$28, $$0\0Alw $0, $1", "=r,*m,~{RA},~{gp},~{$fcc0},~{d10}"(ptr elementtype(i32) %local)
  %b = load volatile i32, ptr @five
  %sum = add i32 %r, %b
  ret i32 %sum
}

; The frame pointer is needed only after the statements.
define i32 @framed(i32 %n) noinline {
  %a = call i32 asm sideeffect "addu $0, $1, $2", "={$31},{$30},{$28}"(i32 %n, i32 20)
  call void asm sideeffect "move $$fp, $$0", "~{$fp}"()
  %room = alloca i32, i32 %n
  store volatile i32 %a, ptr %room
  %b = call i32 @leaf(i32 %a)
  ret i32 %b
}

define i32 @main() {
  %n = load volatile i32, ptr @five
  %a = call i32 @framed(i32 %n)
  %over = icmp eq i32 %a, 30
  br i1 %over, label %done, label %long
long:
  call void asm sideeffect ".rept 40000\0Abreak\0A.endr", ""()
  br label %done
done:
  %r = add i32 %a, 17
  ret i32 %r
}
