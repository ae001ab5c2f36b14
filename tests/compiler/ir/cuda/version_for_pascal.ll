; A kernel with atomics gains from Volta's memory orders, so it gets both versions.
; RUN: weft-opt %s --passes=version_for_pascal | FileCheck %s

; CHECK: ; version 1
; CHECK: !"architecture", !"sm_70", !"min_version", i64 700
; CHECK: ; version 2
; CHECK: !"architecture", !"sm_60", !"min_version", i64 600

define void @weft_kernel(ptr %arguments) {
  fence seq_cst
  ret void
}

!weft.CudaChip = !{!0}
!weft.Variant = !{!1}
!0 = !{!"version", i64 700, !"also_serves_pascal", i64 1}
!1 = !{!"min_version", i64 600}
