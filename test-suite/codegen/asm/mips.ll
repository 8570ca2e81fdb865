; REQUIRES: mips, mipsel
; RUN: run-on mips,mipsel %s | irc-filecheck %s

@format = private constant [4 x i8] c"%d\0A\00"
@cell = global i32 40
declare i32 @printf(ptr, ...)

define void @show(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @registers(i32 %three, i64 %wide, double %nine) {
  ; CHECK: 7
  %tied = call i32 asm "addu $0, $0, $2", "=r,0,r,~{$1}"(i32 %three, i32 4)
  call void @show(i32 %tied)
  ; CHECK-NEXT: 6
  %early = call i32 asm "move $0, ${2:z}\0Aaddu $0, $0, $1\0Aaddu $0, $0, $1", "=&r,r,Jr"(i32 %three, i32 0)
  call void @show(i32 %early)
  ; CHECK-NEXT: 48
  %named = call i32 asm "sll $$2, $$4, ${2:y}", "={$2},{$a0},I"(i32 %three, i32 16)
  call void @show(i32 %named)
  ; CHECK-NEXT: 9
  %product = call i32 asm "mult $1, $1", "=l,r,~{hi}"(i32 %three)
  call void @show(i32 %product)
  ; CHECK-NEXT: 3
  %difference = call i32 asm "subu $0, ${1:M}, ${1:L}", "=r,r"(i64 %wide)
  call void @show(i32 %difference)
  ; CHECK-NEXT: 3
  %root = call double asm "sqrt.d $0, $1", "=f,f"(double %nine)
  %root.int = fptosi double %root to i32
  call void @show(i32 %root.int)
  ; The assembler fills the delay slots of a statement's branches.
  ; CHECK-NEXT: 1
  %skipped = call i32 asm "li $0, 1\0Ab 1f\0Ali $0, 2\0A1:", "=r"()
  call void @show(i32 %skipped)
  ; CHECK-NEXT: 3
  call void asm sideeffect "li $$16, 0\0Ali $$17, 0\0Ali $$31, 0", "~{$16},~{$s1},~{$31}"()
  call void @show(i32 %three)
  ret void
}

define void @memory() {
  %local = alloca [20000 x i32]
  %far = getelementptr i32, ptr %local, i32 19999
  ; CHECK-NEXT: 40
  call void asm "lw $$8, $1\0Asw $$8, $0", "=*m,*^ZC,~{$8}"(ptr elementtype(i32) %far, ptr elementtype(i32) @cell)
  %copied = load i32, ptr %far
  call void @show(i32 %copied)
  ret void
}

define i32 @jumps(i32 %value) {
  callbr void asm "beqz $0, ${1:l}", "r,!i"(i32 %value) to label %other [label %zero]
other:
  ret i32 1
zero:
  ret i32 20
}

define i32 @main() {
  call void @registers(i32 3, i64 u0x500000002, double 9.0)
  call void @memory()
  ; CHECK-NEXT: 21
  %a = call i32 @jumps(i32 0)
  %b = call i32 @jumps(i32 1)
  %sum = add i32 %a, %b
  call void @show(i32 %sum)
  ret i32 0
}
