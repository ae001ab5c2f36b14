; A kernel with a barrier is left with one return.
; RUN: weft-opt %s --passes=join_returns --profile=webgpu | FileCheck %s

; CHECK-NOT: unreachable
; CHECK-COUNT-1: ret void
; CHECK-NOT: ret void

define void @weft_kernel(ptr %arguments) {
  %flag = load i1, ptr %arguments
  br i1 %flag, label %waits, label %never
waits:
  call void @weft.barrier()
  ret void
never:
  unreachable
}

declare void @weft.barrier()
