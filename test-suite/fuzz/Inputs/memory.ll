; Globals, aggregates, the stack, atomics and exceptions.

%node = type { i8, i64, ptr, [3 x i16] }

$shared = comdat any
@head = internal global %node { i8 1, i64 -1, ptr @head, [3 x i16] zeroinitializer }, align 8
@text = private unnamed_addr constant [6 x i8] c"%d \22\0A\00"
@inside = global ptr getelementptr (i8, ptr @head, i64 4)
@shared = linkonce_odr global <{ float, i32 }> <{ float 1.0, i32 7 }>, comdat
@mine = thread_local global i32 0
@other = alias i32, ptr @mine

declare i32 @printf(ptr, ...)
declare i32 @personality(...)
declare void @take(ptr byval(%node), ptr)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define hidden { i32, double } @walk(ptr %p, i32 %n) #0 {
entry:
  %copy = alloca %node
  %slot = alloca i32
  %many = alloca i16, i32 %n
  store i32 %n, ptr %slot
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %p, i32 16, i1 false)
  %field = getelementptr inbounds %node, ptr %copy, i32 0, i32 3, i32 %n
  %short = load i16, ptr %field, align 1, !tag !0
  store volatile i16 %short, ptr %many
  %whole = load %node, ptr @head
  %long = extractvalue %node %whole, 1
  %address = ptrtoint ptr %p to i64
  %moved = add i64 %address, %long
  %q = inttoptr i64 %moved to ptr
  call void @take(ptr byval(%node) %copy, ptr %q)
  %kept = load i32, ptr %slot
  %real = sitofp i64 %long to double
  %count = call i32 (ptr, ...) @printf(ptr @text, i32 %kept, double %real, i64 %long)
  %first = insertvalue { i32, double } undef, i32 %count, 0
  %both = insertvalue { i32, double } %first, double %real, 1
  ret { i32, double } %both
}

define weak i32 @guarded(ptr %p, i8 %step) personality ptr @personality {
entry:
  %old = atomicrmw add ptr %p, i8 %step monotonic
  %pair = cmpxchg ptr @mine, i32 0, i32 1 seq_cst monotonic
  fence acquire
  %got = invoke { i32, double } @walk(ptr %p, i32 2) to label %fine unwind label %clean
fine:
  %value = extractvalue { i32, double } %got, 0
  ret i32 %value
clean:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  store atomic i8 %old, ptr %p release, align 1
  resume { ptr, i32 } %caught
}

attributes #0 = { noinline "frame-pointer"="all" }

!names = !{!0}
!0 = distinct !{!0, !"tag", i32 4}
