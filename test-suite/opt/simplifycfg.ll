; RUN: irc-opt -simplifycfg -verify-each %s | irc-filecheck %s

@target = global ptr blockaddress(@taken, %label)

declare void @use(i32)

; CHECK-LABEL: @diamond(
; CHECK-NEXT: entry:
; CHECK-NEXT: %a = add nsw i32 %x, 1
; CHECK-NEXT: %r = select i1 %k, i32 0, i32 %a
; CHECK-NEXT: ret i32 %r
define i32 @diamond(i1 %k, i32 %x) {
entry:
  br i1 %k, label %join, label %else
else:
  %a = add nsw i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %a, %else ], [ 0, %entry ]
  ret i32 %r
}

; A division is not run where it was guarded, but the empty arm goes.
; CHECK-LABEL: @guarded(
; CHECK: br i1 %k, label %then, label %join
; CHECK: phi i32 [ %a, %then ], [ 0, %entry ]
define i32 @guarded(i1 %k, i32 %x) {
entry:
  br i1 %k, label %then, label %else
then:
  %a = udiv i32 100, %x
  br label %join
else:
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ 0, %else ]
  ret i32 %r
}

; CHECK-LABEL: @decided(
; CHECK-NEXT: entry:
; CHECK-NEXT: call void @use(i32 2)
; CHECK-NEXT: ret void
define void @decided() {
entry:
  switch i32 5, label %other [ i32 4, label %other  i32 5, label %join  i32 6, label %join ]
other:
  br label %join
join:
  %v = phi i32 [ 1, %other ], [ 2, %entry ], [ 2, %entry ]
  call void @use(i32 %v)
  ret void
}

; CHECK-LABEL: @taken(
; CHECK: label:
; CHECK-NEXT: unreachable
define void @taken() {
entry:
  ret void
label:
  call void @use(i32 1)
  ret void
}

; CHECK-LABEL: @spin(
; CHECK: {{^}}a:
; CHECK-NEXT: br label %a
define void @spin() {
entry:
  br label %a
a:
  br label %b
b:
  br label %a
}
