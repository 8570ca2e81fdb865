; The flags and passes that show what the optimiser does, and the syntax of a list of passes.
; RUN: irc-opt -passes=dce,verify -print-after-all -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=ALL
; RUN: irc-opt -passes=dce,dce,globaldce -print-changed -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=CHANGED
; RUN: irc-opt -passes=dce,globaldce -opt-bisect-limit=1 %s 2>&1 | irc-filecheck %s --check-prefix=BISECT
; RUN: irc-opt '-passes=print<domtree>,print<loops>' -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=TREES
; RUN: rm -rf %t && mkdir %t && cd %t && irc-opt -passes=dot-dom,dot-callgraph -disable-output %s
; RUN: cat %t/dom.f.dot %t/callgraph.dot | irc-filecheck %s --check-prefix=DOT
; RUN: irc-opt -passes=licm --explain -disable-output %s 2>&1 | irc-filecheck %s --check-prefix=EXPLAIN

; ALL: *** IR Dump After dce on f ***
; ALL-NEXT: define void @f(
; ALL: *** IR Dump After verify on f ***
; ALL: *** IR Dump After dce on g ***

; CHANGED: *** IR Dump After dce on f ***
; CHANGED-NOT: IR Dump After dce on f
; CHANGED: *** IR Dump After dce on g ***
; CHANGED-NOT: IR Dump

; BISECT: BISECT: running pass (1) dce on f
; BISECT-NEXT: BISECT: NOT running pass (2) dce on g
; BISECT-NEXT: BISECT: NOT running pass (3) globaldce on [module]
; BISECT-NOT: %square
; BISECT: %unused

; TREES: DominatorTree for function: f
; TREES-NEXT: [1] %entry
; TREES-NEXT: [2] %loop
; TREES-NEXT: [3] %done
; TREES-NEXT: Loop info for function 'f':
; TREES-NEXT: Loop at depth 1 containing: %loop<header><latch><exiting>

; DOT: Dominator tree for 'f' function
; DOT: block0 -> block1
; DOT: "f" -> "g"

; EXPLAIN: hoisted out of a loop
; EXPLAIN: %square = mul

; RUN: irc-opt '-passes=module(cgscc(devirt<4>(inline,function<eager-inv>(loop-mssa(licm),repeat<2>(dce)))),require<aa>)' %s | irc-filecheck %s --check-prefix=NESTED
; RUN: exits 2 irc-opt '-passes=function(dce' %s 2>&1 | irc-filecheck %s --check-prefix=OPEN
; RUN: exits 2 irc-opt '-passes=dce)' %s 2>&1 | irc-filecheck %s --check-prefix=CLOSED
; RUN: exits 2 irc-opt '-passes=dce,,dce' %s 2>&1 | irc-filecheck %s --check-prefix=EMPTY
; RUN: exits 2 irc-opt '-passes=dce(dce)' %s 2>&1 | irc-filecheck %s --check-prefix=HOLDS
; NESTED-NOT: {{call|mul}}
; OPEN: `function(` lacks its `)`
; CLOSED: unexpected `)`
; EMPTY: a pass is missing
; HOLDS: `dce` cannot hold a list

define void @f(i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %square = mul i32 %x, %x
  call void @g(i32 %x)
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @g(i32 %x) {
  %unused = add i32 %x, 1
  ret void
}
