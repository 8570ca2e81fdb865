; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: run-on i686,x86-64 %s %S/Inputs/compare.c | irc-filecheck %s --check-prefix=OUT
; OUT: {{[1-9][0-9]*}} checks, 0 wrong

; CHECK-LABEL: below:
; CHECK: xorl %eax, %eax
; CHECK-NEXT: cmpl %esi, %edi
; CHECK-NEXT: setb %al
; CHECK-NEXT: ret
define i32 @below(i32 %a, i32 %b) nounwind {
  %is = icmp ult i32 %a, %b
  %r = zext i1 %is to i32
  ret i32 %r
}

; CHECK-LABEL: byte_less:
; CHECK-NOT: movs
; CHECK: cmpb %sil, %dil
define i32 @byte_less(i32 %a, i32 %b) nounwind {
  %x = trunc i32 %a to i8
  %y = trunc i32 %b to i8
  %is = icmp slt i8 %x, %y
  %r = zext i1 %is to i32
  ret i32 %r
}

; A signed comparison of zero-extended bytes is an unsigned one of the bytes.
; CHECK-LABEL: masked_less:
; CHECK: cmpb $-56, %dil
; CHECK-NEXT: setb
define i32 @masked_less(i32 %a, i32 %b) nounwind {
  %byte = and i32 %a, 255
  %is = icmp slt i32 %byte, 200
  %r = zext i1 %is to i32
  ret i32 %r
}

; The zero is loaded between the comparison and the move, or before both, but must not change the flags.
; CHECK-LABEL: larger_or_zero:
; CHECK: cmpl
; CHECK-NOT: xor
; CHECK: cmov
define i32 @larger_or_zero(i32 %a, i32 %b) nounwind {
  %is = icmp sgt i32 %a, %b
  %r = select i1 %is, i32 %a, i32 0
  ret i32 %r
}

; CHECK-LABEL: difference_is_zero:
; CHECK: subl
; CHECK-NOT: test
; CHECK: cmov
define i32 @difference_is_zero(i32 %a, i32 %b) nounwind {
  %difference = sub i32 %a, %b
  %is = icmp eq i32 %difference, 0
  %r = select i1 %is, i32 %b, i32 %difference
  ret i32 %r
}

; CHECK-LABEL: has_bit:
; CHECK: btl %esi, %edi
define i32 @has_bit(i32 %a, i32 %b) nounwind {
  %position = and i32 %b, 31
  %bit = shl i32 1, %position
  %kept = and i32 %bit, %a
  %is = icmp ne i32 %kept, 0
  %r = select i1 %is, i32 5, i32 9
  ret i32 %r
}

; CHECK-LABEL: plus_carry:
; CHECK: cmpl %esi, %edi
; CHECK: adcl $0,
define i32 @plus_carry(i32 %a, i32 %b) nounwind {
  %is = icmp ult i32 %a, %b
  %bit = zext i1 %is to i32
  %r = add i32 %a, %bit
  ret i32 %r
}

; I686-LABEL: wide_greater:
; I686: cmpl
; I686: sbbl
; I686-NEXT: setl
define i32 @wide_greater(i64 %a, i64 %b) nounwind {
  %is = icmp sgt i64 %a, %b
  %r = zext i1 %is to i32
  ret i32 %r
}

define i64 @wide_equal(i64 %a, i64 %b) nounwind {
  %is = icmp eq i64 %a, %b
  %r = select i1 %is, i64 -3, i64 %a
  ret i64 %r
}

; CHECK-LABEL: chosen:
; CHECK: movslq (%r{{.*}},4),
; CHECK: jmp *%r
; CHECK: .long {{.*}}-{{.*}}table
; I686-LABEL: chosen:
; I686: leal {{.*}}table0@GOTOFF(%e{{..}}), [[TABLE:%e..]]
; I686-NEXT: addl ([[TABLE]],%e{{..}},4), [[TABLE]]
define i32 @chosen(i32 %a, i32 %b) nounwind {
  switch i32 %a, label %other [i32 0, label %zero  i32 1, label %one  i32 2, label %two  i32 7, label %seven]
zero:
  ret i32 %b
one:
  %doubled = shl i32 %b, 1
  ret i32 %doubled
two:
  %negated = sub i32 0, %b
  ret i32 %negated
seven:
  ret i32 49
other:
  ret i32 -1
}
