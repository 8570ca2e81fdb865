; Inline assembly that is only common instructions needs no assembler.
; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s -assembler=/nowhere/as --exit=40

define i32 @main() {
  %slot = alloca i32
  store i32 5, ptr %slot
  %vendor = call { i32, i32, i32, i32 } asm sideeffect inteldialect "mov ${0:q}, ${0:q}\0Acpuid\0Axchg $0, $0", "=&r,=&{ax},=&{cx},=&{dx},1,~{bx}"(i32 0)
  call void asm sideeffect ".p2align 6; lfence\0A rep; nop # wait\0Ardtsc", "~{ax},~{dx},~{flags}"()
  %larger = call i32 asm "cmp $1, $2\0Acmovnbe $2, $0", "=r,r,r,0,~{flags}"(i32 3, i32 9, i32 3)
  %old = call i32 asm sideeffect "lock; xaddl $0, $1", "=r,*m,0,~{memory},~{flags}"(ptr elementtype(i32) %slot, i32 %larger)
  %pair = call { i32, i32 } asm "addl $$0xffffffff, $0", "=r,={@ccc},0,~{flags}"(i32 %old)
  %four = extractvalue { i32, i32 } %pair, 0
  %carry = extractvalue { i32, i32 } %pair, 1
  %root = call x86_fp80 asm "fsqrt", "={st},0"(x86_fp80 0xK4005F200000000000000)
  %eleven = fptosi x86_fp80 %root to i32
  %fourteen = load i32, ptr %slot
  %five = add i32 %four, %carry
  %sixteen = add i32 %five, %eleven
  %all = add i32 %sixteen, %fourteen
  %looped = call { i32, i32 } asm "jmp 1f; 1: incl $0; .Lagain${:uid}: addl $$3, $0; decl $1; jnz .Lagain${:uid}; je 1f; jmp 1b; 1:",
                         "=r,=r,1,0,~{flags}"(i32 3, i32 %all)
  %total = extractvalue { i32, i32 } %looped, 0
  call void asm sideeffect "pushf; popf", "~{flags}"()
  ret i32 %total
}
