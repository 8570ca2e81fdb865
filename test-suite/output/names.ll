; Any name stays a name, whether it is defined here or in another module.
; REQUIRES: all-targets
; RUN: run-on all %s %S/Inputs/other-names.ll | irc-filecheck %s
; RUN: run-on all %s %S/Inputs/other-names.ll -relocation-model=static -- -no-pie | irc-filecheck %s
; RUN: run-on all %s %S/Inputs/other-names.ll -asm-verbose -O2 | irc-filecheck %s
; CHECK: 4095

source_filename = "odd\22\0A.error"

$"group\22; 1" = comdat any

@"a\22b\5C;#,@ c" = external global i32
@"%eax" = external global i32
@"1f" = external global i32
@".Lprivate" = external global i32
@private = private global i32 32
@"new\0A.error" = internal global i32 64
@"$t0" = internal global i32 128
@.gasversion. = internal global i32 0
@label = private global i32 0, section ".Llabel"
@".text" = internal global i32 256
@"0_0" = private global i32 512, section "odd \22name\22; #\0A"
@0 = linkonce_odr global i32 1024, comdat($"group\22; 1")
@"é" = dso_local global i32 2048
@all = constant [11 x ptr] [ptr @"a\22b\5C;#,@ c", ptr @"%eax", ptr @"1f", ptr @".Lprivate", ptr @private,
  ptr @"new\0A.error", ptr @"$t0", ptr @".text", ptr @"0_0", ptr @0, ptr @"é"]
@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @"call me; now"()
declare i32 @"\01printf"(ptr, ...)

define i32 @main() {
entry:
  %called = call i32 @"call me; now"()
  %direct = load volatile i32, ptr @"%eax"
  %same = sub i32 %direct, 2
  br label %"loop\0A; #"
"loop\0A; #":
  %index = phi i32 [ 0, %entry ], [ %next, %"loop\0A; #" ]
  %sum = phi i32 [ %called, %entry ], [ %more, %"loop\0A; #" ]
  %entry.at = getelementptr ptr, ptr @all, i32 %index
  %variable = load ptr, ptr %entry.at
  %value = load i32, ptr %variable
  %more = add i32 %sum, %value
  %next = add i32 %index, 1
  %finished = icmp eq i32 %next, 11
  br i1 %finished, label %done, label %"loop\0A; #"
done:
  call i32 (ptr, ...) @"\01printf"(ptr @format, i32 %more)
  ret i32 %same
}
