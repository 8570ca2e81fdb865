; REQUIRES: i686, x86-64
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s
; RUN: irc-llc -march=x86 %s -o - | irc-filecheck %s --check-prefix=I686
; RUN: run-on i686,x86-64 %s %S/Inputs/arithmetic.c | irc-filecheck %s --check-prefix=OUT
; OUT: {{[1-9][0-9]*}} checks, 0 wrong

; CHECK-LABEL: scaled_sum:
; CHECK: leal 12(%rdi,%rsi,4), %eax
; CHECK-NEXT: ret
define i32 @scaled_sum(i32 %a, i32 %b) nounwind {
  %scaled = shl i32 %b, 2
  %sum = add i32 %a, %scaled
  %r = add i32 %sum, 12
  ret i32 %r
}

; CHECK-LABEL: times_45:
; CHECK-NOT: imul
; CHECK: leal (%rdi,%rdi,8)
; CHECK-NEXT: leal ({{%r..}},{{%r..}},4), %eax
define i32 @times_45(i32 %a, i32 %b) nounwind {
  %r = mul i32 %a, 45
  ret i32 %r
}

; CHECK-LABEL: times_1000:
; CHECK: imulq $1000, %rdi, %rax
define i64 @times_1000(i64 %a, i64 %b) nounwind {
  %r = mul i64 %a, 1000
  ret i64 %r
}

; The addition has cleared the upper half already.
; CHECK-LABEL: widened_sum:
; CHECK: leal (%rdi,%rsi), %eax
; CHECK-NEXT: ret
define i64 @widened_sum(i32 %a, i32 %b) nounwind {
  %sum = add i32 %a, %b
  %r = zext i32 %sum to i64
  ret i64 %r
}

; Truncation has not.
; CHECK-LABEL: low_half:
; CHECK: movl %edi, %eax
define i64 @low_half(i64 %a, i64 %b) nounwind {
  %low = trunc i64 %a to i32
  %r = zext i32 %low to i64
  ret i64 %r
}

; I686-LABEL: wide_sum:
; I686: addl
; I686: adcl
define i64 @wide_sum(i64 %a, i64 %b) nounwind {
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: wide_shift:
; CHECK: shlq %cl,
; I686-LABEL: wide_shift:
; I686: shldl %cl,
define i64 @wide_shift(i64 %a, i64 %b) nounwind {
  %count = and i64 %b, 63
  %r = shl i64 %a, %count
  ret i64 %r
}

; CHECK-LABEL: rotated:
; CHECK: roll %cl,
define i32 @rotated(i32 %a, i32 %b) nounwind {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
  ret i32 %r
}

; CHECK-LABEL: divided:
; CHECK: cltd
; CHECK-NEXT: idivl
define i32 @divided(i32 %a, i32 %b) nounwind {
  %half = ashr i32 %a, 1
  %odd = or i32 %b, 1
  %r = srem i32 %half, %odd
  ret i32 %r
}

; CHECK-LABEL: tenth:
; CHECK-NOT: div
; CHECK: mulq
define i64 @tenth(i64 %a, i64 %b) nounwind {
  %r = udiv i64 %a, 10
  ret i64 %r
}

; CHECK-LABEL: highest_bit:
; CHECK: bsrl
; CHECK-NOT: xor
; CHECK: ret
define i32 @highest_bit(i32 %a, i32 %b) nounwind {
  %odd = or i32 %a, 1
  %zeros = call i32 @llvm.ctlz.i32(i32 %odd, i1 true)
  %r = xor i32 %zeros, 31
  ret i32 %r
}

; CHECK-LABEL: zeros:
; CHECK-DAG: bsrq
; CHECK-DAG: rep bsfq
define i64 @zeros(i64 %a, i64 %b) nounwind {
  %leading = call i64 @llvm.ctlz.i64(i64 %a, i1 false)
  %trailing = call i64 @llvm.cttz.i64(i64 %b, i1 false)
  %high = shl i64 %leading, 8
  %r = or i64 %high, %trailing
  ret i64 %r
}

; CHECK-LABEL: checked_product:
; CHECK: imull
; CHECK-NEXT: j{{n?}}o
define i32 @checked_product(i32 %a, i32 %b) nounwind {
  %both = call {i32, i1} @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %overflowed = extractvalue {i32, i1} %both, 1
  br i1 %overflowed, label %bad, label %good
good:
  %r = extractvalue {i32, i1} %both, 0
  ret i32 %r
bad:
  ret i32 77
}

; The sum is read before the branch, so the addition cannot wait for it.
define i32 @checked_sum(i32 %a, i32 %b) nounwind {
  %both = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue {i32, i1} %both, 0
  store volatile i32 %sum, ptr @cell
  %overflowed = extractvalue {i32, i1} %both, 1
  br i1 %overflowed, label %bad, label %good
good:
  %r = load volatile i32, ptr @cell
  ret i32 %r
bad:
  ret i32 77
}

@cell = internal global i32 0
