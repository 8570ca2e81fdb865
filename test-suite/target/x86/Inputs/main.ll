@exported = external global i32

declare void @report()

define i32 @main() {
  store i32 5, ptr @exported
  call void @report()
  ret i32 0
}
