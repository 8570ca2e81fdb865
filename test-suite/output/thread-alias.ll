; An alias of a thread-local variable is a thread-local symbol, so a linker refuses to use it as an ordinary address.
; REQUIRES: readelf
; RUN: irc-llc -march=x86-64 -filetype=obj %s -o %t.o
; RUN: readelf -s %t.o | irc-filecheck %s
; CHECK: TLS GLOBAL {{.*}} other

@mine = thread_local global i32 0
@other = alias i32, ptr @mine
