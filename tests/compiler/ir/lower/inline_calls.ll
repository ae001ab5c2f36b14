; A callee is inlined, its `assert` becomes a failure, and its multiply may fuse.
; RUN: weft-opt %s --passes=inline_calls | FileCheck %s

; CHECK: define void @weft_kernel
; CHECK-NOT: @square
; CHECK: call void @weft.fail({{.*}}, ptr @what)
; CHECK: fmul contract float

@what = private constant [4 x i8] c"bad\00"
declare void @__assert_fail(ptr, ptr, i32, ptr)
define internal void @square(ptr %p, i1 %bad) {
  br i1 %bad, label %fail, label %go
fail:
  call void @__assert_fail(ptr @what, ptr null, i32 0, ptr null)
  unreachable
go:
  %x = load float, ptr %p
  %y = fmul float %x, %x
  store float %y, ptr %p
  ret void
}

define void @weft_kernel(ptr %arguments) {
  %p = load ptr, ptr %arguments
  %bad = load i1, ptr %p
  call void @square(ptr %p, i1 %bad)
  ret void
}
