; Blocks that end alike keep one copy of that end, unless a call or a trap is `nomerge`.
; REQUIRES: all-targets
; RUN: for arch in mips32 x86 x86-64; do irc-llc -march=$arch -relocation-model=static %s -o - | irc-filecheck %s; done
; RUN: irc-llc -march=x86-64 %s -o - | irc-filecheck %s --check-prefix=TRAPS
; RUN: run-on all %s %S/../legalize/Inputs/show.c | xargs | irc-filecheck %s --check-prefix=OUT
; RUN: run-on all -g %s %S/../legalize/Inputs/show.c | xargs | irc-filecheck %s --check-prefix=OUT
; OUT: {{^}}1 7 8 2 7 8 3 1 7 2 7 3{{$}}

declare dso_local void @show(i32)
declare void @llvm.trap()

; CHECK-LABEL: {{^}}merged:
; CHECK-COUNT-4: {{call|jal}} show
; CHECK-NOT: {{call|jal}} show
define void @merged(i32 %which) optsize {
  switch i32 %which, label %done [i32 1, label %one
                                  i32 20, label %two]
one:
  call void @show(i32 1)
  call void @show(i32 7)
  call void @show(i32 8)
  br label %done
two:
  store volatile i32 0, ptr @sink
  call void @show(i32 2)
  call void @show(i32 7)
  call void @show(i32 8)
  br label %done
done:
  %is_last = icmp eq i32 %which, 20
  br i1 %is_last, label %last, label %out
last:
  call void @show(i32 3)
  br label %out
out:
  ret void
}

; CHECK-LABEL: {{^}}apart:
; CHECK-COUNT-4: {{call|jal}} show
; CHECK-LABEL: {{^}}traps:
define void @apart(i1 %first) optsize {
  br i1 %first, label %one, label %two
one:
  call void @show(i32 1)
  call void @show(i32 7) nomerge
  ret void
two:
  call void @show(i32 2)
  call void @show(i32 7) nomerge
  ret void
}

; TRAPS-LABEL: {{^}}traps:
; TRAPS-COUNT-2: ud2
define void @traps(i32 %which) optsize {
  switch i32 %which, label %done [i32 1, label %one
                                  i32 20, label %two]
one:
  store volatile i32 0, ptr @sink
  store volatile i32 1, ptr @sink
  call void @llvm.trap() nomerge
  unreachable
two:
  store volatile i32 0, ptr @sink
  store volatile i32 1, ptr @sink
  call void @llvm.trap() nomerge
  unreachable
done:
  ret void
}

@sink = internal global i32 0

define i32 @main() {
  call void @merged(i32 0)
  call void @merged(i32 1)
  call void @merged(i32 20)
  call void @apart(i1 true)
  call void @apart(i1 false)
  call void @traps(i32 0)
  call void @show(i32 3)
  ret i32 0
}
