; REQUIRES: i686, x86-64
; RUN: run-on i686,x86-64 %s | irc-filecheck %s

@format = private constant [4 x i8] c"%d\0A\00"
@cell = global i32 40
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @registers(i32 %three, i8 %byte) {
  ; CHECK: 7
  %tied = call i32 asm "addl $2, $0", "=r,0,r,~{flags}"(i32 %three, i32 4)
  call void @show(i32 %tied)
  ; An early output shares no register with an input, even one with the value that it is tied to.
  ; CHECK-NEXT: 6
  %early = call i32 asm "movl $$0, $0; addl $1, $0; addl $1, $0", "=&r,r"(i32 %three)
  call void @show(i32 %early)
  ; CHECK-NEXT: 9
  %both = call i32 asm "addl $2, $0; addl $2, $0", "=&r,0,r"(i32 %three, i32 %three)
  call void @show(i32 %both)
  ; CHECK-NEXT: 33
  ; CHECK-NEXT: 1
  %division = call { i32, i32 } asm "divl $4", "={ax},={edx},0,1,r"(i32 100, i32 0, i32 %three)
  %quotient = extractvalue { i32, i32 } %division, 0
  %remainder = extractvalue { i32, i32 } %division, 1
  call void @show(i32 %quotient)
  call void @show(i32 %remainder)
  ; CHECK-NEXT: -2
  %small = call i8 asm "negb $0", "=r,0"(i8 %byte)
  %extended = sext i8 %small to i32
  call void @show(i32 %extended)
  ; CHECK-NEXT: 768
  %swapped = call i32 asm "xchgb ${0:b}, ${0:h}", "=Q,0"(i32 %three)
  call void @show(i32 %swapped)
  ; CHECK-NEXT: 3
  call void asm sideeffect "xorl %ebx, %ebx; xorl %esi, %esi; xorl %edi, %edi", "~{bx},~{esi},~{rdi}"()
  call void @show(i32 %three)
  ; CHECK-NEXT: 1
  %flag = call i8 asm "cmpl $$5, $1", "={@ccb},r"(i32 %three)
  %below = zext i8 %flag to i32
  call void @show(i32 %below)
  ret void
}

define void @memory(i32 %three) {
  %local = alloca [2 x i32]
  %second = getelementptr i32, ptr %local, i32 1
  ; CHECK-NEXT: 43
  call void asm "addl $1, $0", "=*m,ir,*m"(ptr elementtype(i32) @cell, i32 %three, ptr elementtype(i32) @cell)
  %global = load i32, ptr @cell
  call void @show(i32 %global)
  ; CHECK-NEXT: -12
  call void asm "movl $$${1:n}, $0", "=*m,i"(ptr elementtype(i32) %second, i32 12)
  %stored = load i32, ptr %second
  call void @show(i32 %stored)
  ; CHECK-NEXT: 4
  call void asm "incl $0", "=*rm,0"(ptr elementtype(i32) %local, i32 %three)
  %either = load i32, ptr %local
  call void @show(i32 %either)
  ; More operands than i686 has registers.
  ; CHECK-NEXT: 27
  %many = call i32 asm "movl $1, $0; addl $2, $0; addl $3, $0; addl $4, $0; addl $5, $0; addl $6, $0; addl $7, $0; addl $8, $0; addl $9, $0",
    "=&r,rm,rm,rm,rm,rm,rm,rm,rm,m"(i32 %three, i32 %three, i32 %three, i32 %three, i32 %three, i32 %three, i32 %three, i32 %three, i32 %three)
  call void @show(i32 %many)
  ret void
}

define void @floats(double %nine) {
  ; CHECK-NEXT: 3
  %root = call double asm "sqrtsd $1, $0", "=x,x"(double %nine)
  %root.int = fptosi double %root to i32
  call void @show(i32 %root.int)
  ; CHECK-NEXT: 8
  %doubled = call <4 x i32> asm "paddd $0, $0", "=x,0"(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %lane = extractelement <4 x i32> %doubled, i32 3
  call void @show(i32 %lane)
  ; CHECK-NEXT: 1065353216
  %bits = call i32 asm "", "=r,0"(float 1.0)
  call void @show(i32 %bits)
  ; CHECK-NEXT: 72
  %long = fpext double %nine to x86_fp80
  %scaled = call x86_fp80 asm "fscale", "={st},0,{st(1)}"(x86_fp80 %long, double 3.0)
  %scaled.int = fptosi x86_fp80 %scaled to i32
  call void @show(i32 %scaled.int)
  ret void
}

define void @dialects(i32 %three) {
  %local = alloca i32
  store i32 20, ptr %local
  ; CHECK-NEXT: 28
  %intel = call i32 asm inteldialect "mov ${0:k}, $2\0Aadd $0, $1\0Aadd $0, $3", "=&r,r,*m,i"(i32 %three, ptr elementtype(i32) %local, i32 5)
  call void @show(i32 %intel)
  ; CHECK-NEXT: 1
  ; CHECK-NEXT: 2
  %first = call i32 asm "jmp ${:private}x${:uid}\0A${:private}x${:uid}: $(movl $$1, $0$|mov $0, 2$) ${:comment} one", "=r"()
  call void @show(i32 %first)
  %second = call i32 asm inteldialect "jmp ${:private}x${:uid}\0A${:private}x${:uid}: $(movl $$1, $0$|mov $0, 2$)", "=r"()
  call void @show(i32 %second)
  ret void
}

define i32 @jumps(i32 %value) {
entry:
  %less = callbr i32 asm "subl $$1, $0; jz ${2:l}; js ${3:l}", "=r,0,!i,!i"(i32 %value) to label %above [label %one, label %zero]
above:
  ret i32 %less
one:
  ret i32 100
zero:
  ret i32 200
}

define i32 @main() {
  call void @registers(i32 3, i8 2)
  call void @memory(i32 3)
  call void @floats(double 9.0)
  call void @dialects(i32 3)
  ; CHECK-NEXT: 306
  %a = call i32 @jumps(i32 0)
  %b = call i32 @jumps(i32 1)
  %c = call i32 @jumps(i32 7)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  call void @show(i32 %abc)
  ret i32 0
}
