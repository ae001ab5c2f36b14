; CDNA has 64 lanes and RDNA 32.
; RUN: weft-opt %s --passes=version_by_wave_size | FileCheck %s

; CHECK: ; version 1
; CHECK-DAG: !{!"gfx942"}
; CHECK-DAG: !{!"subgroup_size", i64 64}
; CHECK: ; version 2
; CHECK-DAG: !{!"gfx1100"}
; CHECK-DAG: !{!"subgroup_size", i64 32}

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Devices = !{!0}
!0 = !{!"chips", !{!"gfx1100", !"gfx942"}}
