; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: irc-llc -march=x86-64 -relocation-model=static %s -o - | irc-filecheck %s --check-prefix=STATIC
; RUN: run-on i686,x86-64 %s %S/Inputs/memory.c | irc-filecheck %s --check-prefix=OUT
; RUN: run-on i686,x86-64 %s %S/Inputs/memory.c -relocation-model=static | irc-filecheck %s --check-prefix=OUT
; OUT: {{[1-9][0-9]*}} checks, 0 wrong

@squares = internal constant [8 x i16] [i16 0, i16 -1, i16 4, i16 -9, i16 16, i16 -25, i16 36, i16 -49]
@cell = external global i32

; CHECK-LABEL: element:
; CHECK: leaq squares(%rip), [[TABLE:%r..]]
; CHECK: movswl 2([[TABLE]],%r{{..}},2), %eax
; I686-LABEL: element:
; I686: movswl squares@GOTOFF+2(%e{{..}},%e{{..}},2), %eax
; STATIC-LABEL: element:
; STATIC: movswl squares+2(,%r{{..}},2), %eax
define i32 @element(i32 %a, i32 %b) nounwind {
  %index = and i32 %a, 3
  %first = getelementptr i16, ptr @squares, i32 %index
  %next = getelementptr i16, ptr %first, i32 1
  %narrow = load i16, ptr %next
  %r = sext i16 %narrow to i32
  ret i32 %r
}

; CHECK-LABEL: subtract_from:
; CHECK: subl %esi, 4(%rdi)
; CHECK-NEXT: ret
define void @subtract_from(ptr %pair, i32 %amount) nounwind {
  %second = getelementptr i32, ptr %pair, i32 1
  %old = load i32, ptr %second
  %new = sub i32 %old, %amount
  store i32 %new, ptr %second
  ret void
}

; CHECK-LABEL: has_flag:
; CHECK: testb $4, 1(%rdi)
define i32 @has_flag(ptr %flags) nounwind {
  %all = load i16, ptr %flags
  %flag = and i16 %all, 1024
  %is = icmp ne i16 %flag, 0
  %r = select i1 %is, i32 3, i32 8
  ret i32 %r
}

; The store comes between the load and its user, which therefore cannot read memory.
; CHECK-LABEL: replaced:
; CHECK: movq cell@GOTPCREL(%rip),
; I686-LABEL: replaced:
; I686: movl cell@GOT(%e
define i32 @replaced(i32 %a, i32 %b) nounwind {
  %old = load i32, ptr @cell
  store i32 %a, ptr @cell
  %r = xor i32 %old, %b
  ret i32 %r
}

; CHECK-LABEL: atomics:
; CHECK: lock xaddb
; CHECK: lock orb $3,
; CHECK: lock cmpxchgb
define i32 @atomics(i32 %a, i32 %b) nounwind {
  %byte = alloca i8
  %x = trunc i32 %a to i8
  %y = trunc i32 %b to i8
  store i8 %x, ptr %byte
  %first = atomicrmw sub ptr %byte, i8 %y seq_cst
  atomicrmw or ptr %byte, i8 3 seq_cst
  %second = atomicrmw xor ptr %byte, i8 %first seq_cst
  %third = atomicrmw xchg ptr %byte, i8 0 seq_cst
  %high = zext i8 %second to i32
  %low = zext i8 %third to i32
  %raised = shl i32 %high, 8
  %r = or i32 %raised, %low
  ret i32 %r
}
