; REQUIRES: mips, mipsel
; RUN: irc-llc -march=mips32 %s -o - | irc-filecheck %s --check-prefix=ASM
; RUN: run-on mips,mipsel %s | irc-filecheck %s
; CHECK: 205 -2 -7 1 7.5 1

@byte = global i8 -2
@format = private constant [19 x i8] c"%d %d %d %d %g %d\0A\00"
declare i32 @printf(ptr, ...)

; ASM-LABEL: field:
; ASM:      jr $ra
; ASM-NEXT: ext $v0, $a0, 8, 8
define i32 @field(i32 %word) {
  %shifted = lshr i32 %word, 8
  %field = and i32 %shifted, 255
  ret i32 %field
}

; ASM-LABEL: signed_byte:
; ASM:      jr $ra
; ASM-NEXT: lb $v0, 0($a0)
define i32 @signed_byte(ptr %address) {
  %byte = load i8, ptr %address
  %wide = sext i8 %byte to i32
  ret i32 %wide
}

; ASM-LABEL: smaller:
; ASM:     slt
; ASM-NOT: {{beq|bne}}
; ASM:     mov{{[nz]}}
define i32 @smaller(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %least = select i1 %less, i32 %a, i32 %b
  ret i32 %least
}

; The comparison is the branch, and nothing jumps to the next block.
; ASM-LABEL: is_negative:
; ASM-NOT: slt
; ASM:     {{bltz|bgez}} $a0
; ASM-NOT: {{^.b[[:space:]]}}
; ASM:     .size
define i32 @is_negative(i32 %value) {
  %negative = icmp slt i32 %value, 0
  br i1 %negative, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; ASM-LABEL: scale:
; ASM: madd.d $f0, $f12, $f12, $f14
define double @scale(double %a, double %b) {
  %product = fmul double %a, %b
  %sum = fadd double %product, %a
  ret double %sum
}

; `ugt` is the opposite of `ole`.
; ASM-LABEL: not_at_most:
; ASM: c.ole.d $f12, $f14
define i32 @not_at_most(double %a, double %b) {
  %above = fcmp ugt double %a, %b
  %wide = zext i1 %above to i32
  ret i32 %wide
}

define i32 @main() {
  %field = call i32 @field(i32 u0x12abcdef)
  %byte = call i32 @signed_byte(ptr @byte)
  %least = call i32 @smaller(i32 3, i32 -7)
  %sign = call i32 @is_negative(i32 -1)
  %scaled = call double @scale(double 2.5, double 2.0)
  %unordered = call i32 @not_at_most(double 0x7FF4000000000000, double 1.0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %field, i32 %byte, i32 %least, i32 %sign, double %scaled, i32 %unordered)
  ret i32 0
}
