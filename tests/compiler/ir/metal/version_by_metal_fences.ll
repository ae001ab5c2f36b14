; A fence needs Metal 3.2, and older devices hear why.
; RUN: weft-opt %s --passes=version_by_metal_fences | FileCheck %s

; CHECK: !"min_version", i64 320
; CHECK: ; version 2
; CHECK: !"min_version", i64 300, !"refusal", !"it has a fence

define void @weft_kernel(ptr %arguments) {
  fence seq_cst
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"min_version", i64 300}
