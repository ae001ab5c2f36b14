; In a kernel with a heap, each branch seems to depend on the thread.
; RUN: weft-opt %s --passes=vary_branches_beside_heap | FileCheck %s

; CHECK: @weft.opaque_zero
; CHECK: @weft.local_id
; CHECK: [[NEVER:%[0-9]+]] = icmp ne i32
; CHECK: [[VARIED:%[0-9]+]] = xor i1 %flag, [[NEVER]]
; CHECK: br i1 [[VARIED]]

define void @weft_kernel(ptr %arguments) {
  %flag = load i1, ptr %arguments
  br i1 %flag, label %yes, label %no
yes:
  ret void
no:
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"implicit_arguments", !{!{!"offset", i64 8}}}
