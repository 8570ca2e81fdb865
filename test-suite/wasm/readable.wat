;; The IR is in SSA form, has the module's names, and checks no more than it must.
;; RUN: irc-wasm -mtriple=mipsel-linux-gnu %s | irc-opt -passes=verify -S | irc-filecheck %s
(module
  (memory 1)

  ;; CHECK-LABEL: define internal i32 @func.sum(i32 %next, i32 %step)
  ;; CHECK-NOT:   alloca
  ;; CHECK:       %memory.last = sub i32
  ;; CHECK:       more:
  ;; CHECK-DAG:   %total{{.*}} = phi i32 [ 0, %entry ]
  ;; CHECK-DAG:   [[NEXT:%next.+]] = phi i32 [ %next, %entry ]
  ;; CHECK-NEXT:  [[LIMIT:%.+]] = sub i32 %memory.last, 7
  ;; CHECK-NEXT:  icmp ugt i32 [[NEXT]], [[LIMIT]]
  ;; CHECK-NEXT:  label %trap.out_of_bounds_memory_access
  ;; CHECK-NOT:   {{trap|i64|zext}}
  ;; CHECK:       [[MORE:%.+]] = icmp ult i32 {{.*}}, %step
  ;; CHECK-NEXT:  br i1 [[MORE]], label %more
  (func $sum (param $next i32) (param $step i32) (result i32) (local $total i32)
    (loop $more
      (local.set $total (i32.add (local.get $total) (i32.load offset=4 (local.get $next))))
      (local.set $next (i32.load (local.get $next)))
      (br_if $more (i32.lt_u (local.get $next) (local.get $step))))
    (local.get $total))

  ;; CHECK-LABEL: define internal i32 @func.less(double %a, double %b)
  ;; CHECK:       [[LESS:%.+]] = fcmp olt double %a, %b
  ;; CHECK-NEXT:  zext i1 [[LESS]] to i32
  (func $less (param $a f64) (param $b f64) (result i32) (f64.lt (local.get $a) (local.get $b)))

  ;; CHECK-LABEL: define internal i32 @func.look_up(i32 %index)
  ;; CHECK-NOT:   br
  ;; CHECK:       load i16, ptr {{.*}}, align 1
  ;; CHECK-NEXT:  sext i16
  (func $look-up (param $index i32) (result i32)
    (i32.load16_s offset=1024 (i32.shl (i32.and (local.get $index) (i32.const 255)) (i32.const 33))))

  ;; CHECK-LABEL: define internal void @func.look_up.3()
  (func $look/up)

  ;; CHECK-LABEL: define i32 @wasm_func_main__lookX2Dup(i32 %0)
  (export "look-up" (func $look-up)))
