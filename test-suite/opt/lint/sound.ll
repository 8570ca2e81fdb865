; Sound code that looks wrong gets no warning, and the module comes out as it went in.
; RUN: irc-opt -passes=lint %s -o %t.ll 2>&1 | not grep .
; RUN: irc-opt -passes=verify %s | diff - %t.ll

@outside = external global [0 x i32]
@replaceable = weak global i8 0
@optional = extern_weak global i32
@bytes = global [16 x i8] zeroinitializer, align 4
@pointers = global [2 x ptr] zeroinitializer

declare void @free(ptr)
declare void @exit(i32)
declare void @fill(ptr)
declare void @lenient(ptr nonnull, i32)
declare i32 @setjmp(ptr) returns_twice
declare void @llvm.dbg.declare(metadata, metadata, metadata)

define void @accesses(ptr %p) {
  load i32, ptr getelementptr (i32, ptr @outside, i32 5)
  load i32, ptr @replaceable
  load i32, ptr getelementptr (i8, ptr @bytes, i32 1), align 1
  load i64, ptr getelementptr (i8, ptr @bytes, i32 4), align 8
  ; This is within the array where pointers have eight bytes.
  load i8, ptr getelementptr (i8, ptr @pointers, i32 15)
  store volatile i32 0, ptr null
  store i32 0, ptr addrspace(256) null
  store i1 true, ptr poison
  call void @llvm.memcpy.p0.p0.i32(ptr null, ptr null, i32 0, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %p, i32 8, i1 false)
  call void @lenient(ptr null, i32 undef)
  call void @free(ptr null)
  %some = freeze i32 undef
  udiv i32 1, %some
  shl <2 x i8> <i8 1, i8 1>, <i8 1, i8 8>
  ret void
}

define void @kernel() null_pointer_is_valid {
  store i32 0, ptr null
  ret void
}

define void @unprototyped(i32 %x) {
  %pointer = alloca ptr
  store ptr @unprototyped, ptr %pointer
  %known = load ptr, ptr %pointer
  call void (i32, ...) %known(i32 1)
  ret void
}

; Each guard keeps the last block from running.
define void @guarded() !dbg !2 {
  %buffer = alloca [8 x i8], align 4
  %divisor = alloca i32
  call void @llvm.dbg.declare(metadata ptr %divisor, metadata !3, metadata !DIExpression()), !dbg !4
  store i32 0, ptr %divisor
  %zero = load i32, ptr %divisor
  %nonzero = icmp ne i32 %zero, 0
  br i1 %nonzero, label %never, label %compare
compare:
  %grown = icmp ne ptr %buffer, %buffer
  br i1 %grown, label %never, label %align
align:
  %odd = getelementptr i8, ptr %buffer, i32 1
  %address = ptrtoint ptr %odd to i32
  %low = and i32 %address, 3
  switch i32 %low, label %stop [ i32 0, label %never ]
stop:
  call void @exit(i32 1)
  br label %never
never:
  sdiv i32 1, %zero
  call void @free(ptr %buffer)
  ret void
}

; Compilers leave these behind tests that never pass.
define void @leftovers(i32 %count) {
  %tiny = alloca [6 x i8]
  switch i32 %count, label %done [ i32 16, label %vector  i32 17, label %impossible ]
vector:
  store <16 x i8> zeroinitializer, ptr %tiny, align 1
  br label %done
impossible:
  call void @llvm.assume(i1 false)
  br label %end
end:
  unreachable
done:
  ret void
}

; The divisor is zero only in the first turn.
define i32 @varying() {
entry:
  %filled = alloca i32
  call void @fill(ptr %filled)
  %dividend = load i32, ptr %filled
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %more = icmp slt i32 %count, %dividend
  br i1 %more, label %loop, label %done
done:
  %quotient = sdiv i32 %dividend, %count
  ret i32 %quotient
}

define i32 @jumping(ptr %state) {
  %divisor = alloca i32
  store i32 0, ptr %divisor
  %which = call i32 @setjmp(ptr %state)
  switch i32 %which, label %second [ i32 0, label %first ]
first:
  store i32 1, ptr %divisor
  call void @fill(ptr %state)
  unreachable
second:
  %one = load i32, ptr %divisor
  %quotient = sdiv i32 1, %one
  ret i32 %quotient
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "guarded", unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(name: "divisor", scope: !2)
!4 = !DILocation(line: 1, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
