; RUN: rm -rf %t && mkdir %t && cd %t && irc-opt -passes=dot-cfg -disable-output %s
; RUN: irc-filecheck %s < %t/.choose.dot
; RUN: ls -A %t | irc-filecheck %s --check-prefix=FILES

; FILES-DAG: .choose.dot
; FILES-DAG: {{^}}.0.dot
; FILES-DAG: {{^}}.@0.dot
; FILES-DAG: ...{{%2F}}odd{{%20}}name.dot

; CHECK: digraph "CFG for 'choose' function" {
; CHECK: [[ENTRY:block[0-9]+]] [label="entry:\l br i1 %k, label %\"a b\", label %no\l"];
; CHECK-NEXT: [[ENTRY]] -> [[YES:block[0-9]+]] [label="T"];
; CHECK-NEXT: [[ENTRY]] -> [[NO:block[0-9]+]] [label="F"];
; CHECK: [[YES]] -> [[NO]] [label="default"];
; CHECK-NEXT: [[YES]] -> [[YES]] [label="7"];
define void @choose(i1 %k, i8 %x) noinline optnone {
entry:
  br i1 %k, label %"a b", label %no
"a b":
  switch i8 %x, label %no [ i8 7, label %"a b" ]
no:
  ret void
}

define void @"0"() {
  ret void
}

define void @0() {
  ret void
}

define void @"../odd name"() {
  ret void
}
