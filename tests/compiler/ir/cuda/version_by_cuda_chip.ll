; Arguments that are too large for Pascal get a refusal there, and code for Volta.
; RUN: weft-opt %s --passes=version_by_cuda_chip | FileCheck %s

; CHECK: ; version 1
; CHECK: !"chip", !"sm_70", !"features", !"+ptx81"
; CHECK: ; version 2
; CHECK: its arguments take 8000 bytes, and the limit on sm_60 is 4064

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.KernelInfo = !{!0}
!weft.Variant = !{!1}
!0 = !{!"argument_bytes", i64 8000}
!1 = !{!"min_version", i64 600}
