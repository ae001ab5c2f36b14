; The module gets its back end's triple.
; RUN: weft-opt %s --passes=adopt_machine | FileCheck %s

; CHECK: target triple = "nvptx64-nvidia-cuda"

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.MachineSpec = !{!0}
!0 = !{!"triple", !"nvptx64-nvidia-cuda", !"chip", !"sm_70"}
