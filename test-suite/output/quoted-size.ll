; A function whose name needs quotes has its own size, wherever it is in the section.
; REQUIRES: mips, readelf
; RUN: irc-llc -mtriple=mips-linux-gnu -relocation-model=static -mattr=+noabicalls %s -o %t.s
; RUN: mips-linux-gnu-as %t.s -o %t.o
; RUN: readelf -s %t.o | irc-filecheck %s
; CHECK: 00000008 8 FUNC {{.*}} two words

define void @first() {
  ret void
}

define void @"two words"() {
  ret void
}
