; Shared memory counts as in the optimised kernel, and the runtime prints.
; RUN: weft-opt %s --passes=record_check_needs | FileCheck %s

; CHECK: !{!"shared_bytes", i64 128, !"takes_context", i64 1, !"can_fail", i64 1}

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.KernelInfo = !{!0}
!weft.Variant = !{!1}
!0 = !{!"shared_bytes", i64 128}
!1 = !{!"prints", i64 1}
