; RUN: irc-opt -instcombine -verify-each %s | irc-filecheck %s
; Each rule fires in the function of its name, and not in the one whose name ends in `.not`.

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

; CHECK-LABEL: @extract_past_insert(
; CHECK-NEXT: %b = extractvalue { i8, i8 } %s, 1
; CHECK-NEXT: ret i8 %b
define i8 @extract_past_insert({i8, i8} %s, i8 %x) {
  %a = insertvalue {i8, i8} %s, i8 %x, 0
  %b = extractvalue {i8, i8} %a, 1
  ret i8 %b
}

; CHECK-LABEL: @extract_past_insert.not(
; CHECK-NEXT: %a = insertvalue { { i8, i8 } } %s, i8 %x, 0, 1
; CHECK-NEXT: %b = extractvalue { { i8, i8 } } %a, 0
; CHECK-NEXT: ret { i8, i8 } %b
define {i8, i8} @extract_past_insert.not({{i8, i8}} %s, i8 %x) {
  %a = insertvalue {{i8, i8}} %s, i8 %x, 0, 1
  %b = extractvalue {{i8, i8}} %a, 0
  ret {i8, i8} %b
}

; CHECK-LABEL: @rebuilt_pair(
; CHECK-NEXT: ret { i8, i8 } %s
define {i8, i8} @rebuilt_pair({i8, i8} %s) {
  %x = extractvalue {i8, i8} %s, 0
  %y = extractvalue {i8, i8} %s, 1
  %a = insertvalue {i8, i8} poison, i8 %x, 0
  %b = insertvalue {i8, i8} %a, i8 %y, 1
  ret {i8, i8} %b
}

; CHECK-LABEL: @rebuilt_pair.not(
; CHECK-NEXT: %x = extractvalue { i8, i8 } %s, 0
; CHECK-NEXT: %y = extractvalue { i8, i8 } %s, 1
; CHECK-NEXT: %a = insertvalue { i8, i8 } poison, i8 %y, 0
; CHECK-NEXT: %b = insertvalue { i8, i8 } %a, i8 %x, 1
; CHECK-NEXT: ret { i8, i8 } %b
define {i8, i8} @rebuilt_pair.not({i8, i8} %s) {
  %x = extractvalue {i8, i8} %s, 0
  %y = extractvalue {i8, i8} %s, 1
  %a = insertvalue {i8, i8} poison, i8 %y, 0
  %b = insertvalue {i8, i8} %a, i8 %x, 1
  ret {i8, i8} %b
}

; CHECK-LABEL: @checked_operation(
; CHECK-NEXT: ret i1 true
define i1 @checked_operation() {
  %a = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 100, i8 28)
  %b = extractvalue {i8, i1} %a, 1
  ret i1 %b
}

; CHECK-LABEL: @checked_operation.not(
; CHECK-NEXT: %a = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 100, i8 %x)
; CHECK-NEXT: %b = extractvalue { i8, i1 } %a, 1
; CHECK-NEXT: ret i1 %b
define i1 @checked_operation.not(i8 %x) {
  %a = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 100, i8 %x)
  %b = extractvalue {i8, i1} %a, 1
  ret i1 %b
}
