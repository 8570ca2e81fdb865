$inline = comdat any
$instance = comdat any

@tentative = global i32 3
@instance = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr @instance }]

define i32 @overridden() {
  ret i32 2
}

define linkonce_odr ptr @inline() comdat {
  ret ptr @inline
}

define ptr @their_inline() {
  %address = call ptr @inline()
  ret ptr %address
}

define internal void @construct() comdat($instance) {
  %old = load i32, ptr @instance
  %new = add i32 %old, 1
  store i32 %new, ptr @instance
  ret void
}
