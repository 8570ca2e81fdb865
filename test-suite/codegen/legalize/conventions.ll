; The other i386 conventions, in both directions with gcc.
; REQUIRES: i686
; RUN: run-on i686 %s %S/Inputs/conventions.c -- -msse2 | irc-filecheck %s --match-full-lines
; CHECK: 321 321 321 321 7

declare i32 @gcc_regparm(i32 inreg, i64 inreg, i32)
declare x86_stdcallcc i32 @gcc_stdcall(i32, i32, i32)
declare x86_fastcallcc i32 @gcc_fastcall(i32 inreg, i32 inreg, i32)
declare x86_thiscallcc i32 @gcc_thiscall(i32, i32, i32)
declare <4 x i32> @gcc_vectors(<4 x i32>, <4 x i32>, <4 x i32>, i32, <4 x i32>)

define x86_stdcallcc i32 @irc_stdcall(i32 %a, i64 %b, i32 %c) {
  %r = call i32 @gcc_regparm(i32 inreg %a, i64 inreg %b, i32 %c)
  ret i32 %r
}

define x86_fastcallcc i32 @irc_fastcall(i32 inreg %a, i32 inreg %b, i32 %c) {
  %r = call x86_stdcallcc i32 @gcc_stdcall(i32 %a, i32 %b, i32 %c)
  ret i32 %r
}

define x86_thiscallcc i32 @irc_thiscall(i32 %a, i32 %b, i32 %c) {
  %r = call x86_fastcallcc i32 @gcc_fastcall(i32 inreg %a, i32 inreg %b, i32 %c)
  ret i32 %r
}

define i32 @irc_regparm(i32 inreg %a, i32 inreg %b, i32 inreg %c) {
  %r = tail call x86_thiscallcc i32 @gcc_thiscall(i32 %a, i32 %b, i32 %c)
  ret i32 %r
}

define <4 x i32> @irc_vectors(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
  %r = call <4 x i32> @gcc_vectors(<4 x i32> %d, <4 x i32> %c, <4 x i32> %b, i32 1, <4 x i32> %a)
  ret <4 x i32> %r
}
