; A kernel that needs stored pointers, feature 16, is finished with an empty program.
; RUN: weft-opt %s --passes=stop_at_stored_pointers | FileCheck %s

; CHECK: !{!"features", i64 16, !"code", !"\00"}

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"features", i64 16}
