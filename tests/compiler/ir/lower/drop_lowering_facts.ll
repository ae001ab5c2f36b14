; Only the facts that targets read stay.
; RUN: weft-opt %s --passes=drop_lowering_facts | FileCheck %s

; CHECK-NOT: weft.Specialisation
; CHECK: !weft.Variant

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Specialisation = !{!0}
!weft.Variant = !{!1}
!0 = !{!"version", i64 800}
!1 = !{!"prints", i64 1}
