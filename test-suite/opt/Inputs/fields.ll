; Prints fields that are written as bytes and read by their types, and where they are.

%Wide = type { i64, i128 }
%Mixed = type { i32, i64 }
%Linked = type { ptr, i32 }

@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @wide() {
  %slot = alloca [4 x i64], align 16
  %second = getelementptr i8, ptr %slot, i32 8
  store i8 8, ptr %second
  %third = getelementptr i8, ptr %slot, i32 16
  store i8 16, ptr %third
  %field = getelementptr %Wide, ptr %slot, i32 0, i32 1
  %byte = load i8, ptr %field
  %result = zext i8 %byte to i32
  ret i32 %result
}

define i32 @mixed() {
  %slot = alloca [4 x i32], align 8
  %second = getelementptr i32, ptr %slot, i32 1
  store i32 4, ptr %second
  %third = getelementptr i32, ptr %slot, i32 2
  store i32 8, ptr %third
  %field = getelementptr %Mixed, ptr %slot, i32 0, i32 1
  %result = load i32, ptr %field
  ret i32 %result
}

define i32 @linked() {
  %slot = alloca [4 x i32], align 8
  %second = getelementptr i32, ptr %slot, i32 1
  store i32 4, ptr %second
  %third = getelementptr i32, ptr %slot, i32 2
  store i32 8, ptr %third
  %field = getelementptr %Linked, ptr %slot, i32 0, i32 1
  %result = load i32, ptr %field
  ret i32 %result
}

; This slot falls into the same pieces under every layout.
define i32 @by_type() {
  %typed = alloca %Linked
  store ptr @format, ptr %typed
  %field = getelementptr %Linked, ptr %typed, i32 0, i32 1
  store i32 1, ptr %field
  %result = load i32, ptr %field
  ret i32 %result
}

define i32 @main() {
  %wide = call i32 @wide()
  %mixed = call i32 @mixed()
  %linked = call i32 @linked()
  %by_type = call i32 @by_type()
  %wide_field = getelementptr %Wide, ptr null, i32 0, i32 1
  %wide_offset = ptrtoint ptr %wide_field to i32
  %mixed_field = getelementptr %Mixed, ptr null, i32 0, i32 1
  %mixed_offset = ptrtoint ptr %mixed_field to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide, i32 %wide_offset, i32 %mixed, i32 %mixed_offset, i32 %linked, i32 %by_type)
  ret i32 0
}
