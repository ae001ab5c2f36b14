; The back end is the host's, without its optimiser.
; RUN: weft-opt %s --passes=select_unoptimising_machine | FileCheck %s

; CHECK: target triple = "aarch64-unknown-linux-gnu"
; CHECK: !"optimises", i64 0

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Devices = !{!0}
!0 = !{!"chips", !{!"aarch64"}}
