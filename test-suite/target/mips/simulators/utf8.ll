; Every byte comes out, in order, even of a character that is never finished.
; REQUIRES: spim
; RUN: irc-llc -dialect=mars %s -o %t.s
; RUN: spim -file %t.s | sed '1,/^Loaded: /d' | cmp - <(printf 'a\303\251\342\202\254z\303\251\n\3517\351A\360')

; MARS encodes again what system calls 4 and 11 print, and decodes what each call 15 writes on its own. Here each call 15
; ends its bytes with a bar, which shows that it has all that are not ASCII, and whole characters.
; RUN: awk '{ print } $1 == "li" && $2 == "$v0," { service = $3 } \
; RUN:   $1 == "syscall" && service == 15 { print "li $a0, 124\nli $v0, 11\nsyscall" }' %t.s > %t.marked.s
; RUN: spim -file %t.marked.s | sed '1,/^Loaded: /d' \
; RUN:   | cmp - <(printf 'a\303\251|\342\202\254|z\303\251|\n\351|7\351A|\360|')

@text = constant [7 x i8] c"a\C3\A9\E2\82\AC\00"
@format = constant [6 x i8] c"z\C3%c\0A\00"

declare void @putstr(ptr)
declare void @putch(i32)
declare void @putint(i32)
declare i32 @printf(ptr, ...)

define i32 @main() {
  call void @putstr(ptr @text)
  call i32 (ptr, ...) @printf(ptr @format, i32 169)
  call void @putch(i32 -23)
  call void @putint(i32 7)
  call void @putch(i32 233)
  call void @putch(i32 65)
  call void @putch(i32 240)
  ret i32 0
}
