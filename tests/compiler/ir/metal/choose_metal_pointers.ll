; 27 buffers are more than Metal can bind.
; RUN: weft-opt %s --passes=choose_metal_pointers --profile=metal | FileCheck %s

; CHECK: !"pointers", !"physical"

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"resources", !{!{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}, !{}}}
