; A function that has no body fails if it is ever reached.
; RUN: weft-opt %s --passes=link_unoptimised | FileCheck %s

; CHECK: 'use' has no device code
; CHECK-DAG: call void @weft.fail
; CHECK-DAG: noinline optnone

define void @weft_kernel(ptr %arguments) {
  call void @use(i32 1)
  ret void
}

declare void @use(i32)
