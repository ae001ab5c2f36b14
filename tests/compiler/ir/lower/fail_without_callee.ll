; A dispatcher's last resort becomes a failure, and the kernel is marked for the link step.
; RUN: weft-opt %s --passes=fail_without_callee | FileCheck %s

; CHECK: call void @weft.fail(ptr @why, ptr null)
; CHECK-NEXT: unreachable
; CHECK: !"may_gain_callees", i64 1

@why = private constant [4 x i8] c"why\00"
declare i32 @weft.no_callee(ptr)

define void @weft_kernel(ptr %arguments) {
  %out = load ptr, ptr %arguments
  %result = call i32 @weft.no_callee(ptr @why)
  store i32 %result, ptr %out
  ret void
}
