; A family needs a later code object format than a chip.
; RUN: weft-opt %s --passes=version_by_rocm_chip | FileCheck %s

; CHECK: ; version 1
; CHECK-DAG: !"architecture", !"gfx1030", !"min_version", i64 1030
; CHECK-DAG: !"amdhsa_code_object_version", i32 500
; CHECK: ; version 2
; CHECK-DAG: !"architecture", !"gfx11-generic", !"min_version", i64 1100
; CHECK-DAG: !"amdhsa_code_object_version", i32 600

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Devices = !{!0}
!0 = !{!"chips", !{!"gfx1030", !"gfx11-generic"}}
