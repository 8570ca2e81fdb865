; Variables are aligned as LLVM's passes assume. Each follows a byte, so that none is aligned by luck.
; REQUIRES: all-targets
; RUN: run-on all %s -O2 | irc-filecheck %s
; CHECK: 0 0 0 0 1

@a = global i8 1, align 32
@wide = global [17 x i8] c"seventeen letters"
@b = global i8 1, align 32
@understated = global i32 1, align 1
@c = global i8 1, align 32, section "table"
@packed = global i32 1, align 1, section "table"
@d = global i8 0, align 32
@zeros = global [5 x i32] zeroinitializer
@e = private unnamed_addr constant [2 x i8] c"e\00"
@text = private unnamed_addr constant [21 x i8] c"twenty letters of it\00"
@format = constant [16 x i8] c"%d %d %d %d %d\0A\00", section "formats"
@neighbour = global ptr @e, section "others"

declare i32 @printf(ptr, ...)

define i32 @excess(ptr %variable, i32 %align) noinline {
  %address = ptrtoint ptr %variable to i32
  %excess = urem i32 %address, %align
  ret i32 %excess
}

define i32 @main() {
  %wide = call i32 @excess(ptr @wide, i32 16)
  %understated = call i32 @excess(ptr @understated, i32 4)
  %zeros = call i32 @excess(ptr @zeros, i32 16)
  %text = call i32 @excess(ptr @text, i32 16)
  %packed = call i32 @excess(ptr @packed, i32 4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide, i32 %understated, i32 %zeros, i32 %text, i32 %packed)
  ret i32 0
}
