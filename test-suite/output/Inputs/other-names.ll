@"a\22b\5C;#,@ c" = global i32 1
@two = internal global i32 2
@"x;.error;y" = alias i32, ptr @two
@"%eax" = alias i32, ptr @"x;.error;y"
@"1f" = global i32 4
@".Lprivate" = global i32 8

define i32 @"call me; now"() {
  ret i32 16
}
