; The passes over a whole program.
; REQUIRES: x86-64
; RUN: irc-opt -passes=function-attrs %s | irc-filecheck %s --check-prefix=ATTRS
; RUN: irc-opt -passes=inferattrs %s | irc-filecheck %s --check-prefix=LIBRARY
; RUN: irc-opt -passes=ipsccp %s | irc-filecheck %s --check-prefix=IPSCCP
; RUN: irc-opt -passes=deadargelim -verify-each %s | irc-filecheck %s --check-prefix=ARGUMENTS
; RUN: irc-opt -passes=globalopt %s | irc-filecheck %s --check-prefix=GLOBALOPT
; RUN: irc-opt -passes=elim-avail-extern,globaldce %s | irc-filecheck %s --check-prefix=DCE --implicit-check-not=unused
; RUN: irc-opt -passes=internalize -internalize-public-api-list=reads,peeks %s | irc-filecheck %s --check-prefix=INTERNAL
; RUN: irc-opt -passes=internalize,ipsccp,globalopt,deadargelim,globaldce,function-attrs %s | run-on x86-64 -
; RUN: irc-opt -O2 %s | run-on x86-64 -
target triple = "x86_64-linux-gnu"

$group = comdat any
$unused_group = comdat any

; GLOBALOPT: @never_written = internal constant i32 3
; GLOBALOPT-NEXT: @never_read = internal global
; GLOBALOPT-NEXT: @given_away = internal global
@never_written = internal global i32 3
@never_read = internal global i32 0
@given_away = internal global i32 4
; INTERNAL: @kept = internal global
; INTERNAL: @pinned = global
@kept = global ptr null
@pinned = global ptr @taken
; DCE: @companion = linkonce_odr global
@companion = linkonce_odr global i32 0, comdat($group)
@unused_table = internal constant ptr @unused_cycle
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"

; LIBRARY: declare i64 @strlen(ptr captures(none) readonly) #[[STRLEN:[0-9]+]]
; LIBRARY: declare i32 @malloc(i32){{$}}
; LIBRARY: attributes #[[STRLEN]] = { nounwind willreturn memory(argmem: read) }
declare i64 @strlen(ptr)
declare i32 @malloc(i32)
declare void @unused_declaration()

define linkonce_odr void @unused_cycle() comdat($unused_group) {
  %self = load ptr, ptr @unused_table
  call void @unused_declaration()
  ret void
}

; DCE: declare i32 @abs(i32)
define available_externally i32 @abs(i32 %x) {
  ret i32 %x
}

; ATTRS: define i32 @reads(ptr captures(address) readonly %p) #[[READS:[0-9]+]]
; INTERNAL: define i32 @reads(
define i32 @reads(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

; ATTRS: define void @keeps(ptr %p) #[[KEEPS:[0-9]+]]
define void @keeps(ptr %p) {
  store ptr %p, ptr @kept
  ret void
}

; Another module's copy may do more.
; ATTRS: define linkonce_odr i32 @peeks(ptr %p) comdat($group) {
define linkonce_odr i32 @peeks(ptr %p) comdat($group) {
  ret i32 0
}

; ATTRS: define void @spins(i1 %c) #[[SPINS:[0-9]+]]
define void @spins(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; IPSCCP-LABEL: define internal i32 @private(
; IPSCCP-NEXT: %sum = add i32 5, %varies
; ARGUMENTS: define internal i32 @private(i32 %same, i32 %varies) {
; GLOBALOPT: define internal fastcc i32 @private(
define internal i32 @private(i32 %same, i32 %ignored, i32 %varies) {
  %sum = add i32 %same, %varies
  ret i32 %sum
}

; IPSCCP-LABEL: define internal i32 @taken(
; IPSCCP-NEXT: ret i32 %x
; ARGUMENTS: define internal i32 @taken(i32 %x, i32 %ignored)
; GLOBALOPT: define internal i32 @taken(
define internal i32 @taken(i32 %x, i32 %ignored) {
  ret i32 %x
}

; ARGUMENTS: define internal void @unheard()
; GLOBALOPT-LABEL: @unheard(
; GLOBALOPT-NEXT: ret i32 1
define internal i32 @unheard() {
  store i32 1, ptr @never_read
  ret i32 1
}

; INTERNAL: define i32 @main(
define i32 @main() {
  %a = call i32 @private(i32 5, i32 0, i32 1)
  %b = call i32 @private(i32 5, i32 1, i32 %a)
  %c = call i32 @taken(i32 %b, i32 0)
  call i32 @unheard()
  call i32 @peeks(ptr null)
  call void @keeps(ptr @given_away)
  %pointer = load ptr, ptr @kept
  store i32 %c, ptr %pointer
  %d = call i32 @reads(ptr @given_away)
  %e = load i32, ptr @never_written
  %f = add i32 %d, %e
  %g = call i32 @abs(i32 %f)
  %wrong = sub i32 %g, 14
  ret i32 %wrong
}

; ATTRS-DAG: attributes #[[READS]] = { nounwind willreturn memory(argmem: read) }
; ATTRS-DAG: attributes #[[KEEPS]] = { nounwind willreturn memory(write, argmem: none, inaccessiblemem: none) }
; ATTRS-DAG: attributes #[[SPINS]] = { nounwind memory(none) }
