; Devices from version 3.5 on all have x86-64-v3.
; RUN: weft-opt %s --passes=select_instruction_set | FileCheck %s

; CHECK: target triple = "x86_64-unknown-linux-gnu"
; CHECK: !"architecture", !"x86-64-v3"

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Devices = !{!0}
!weft.Variant = !{!1}
!0 = !{!"chips", !{!"x86-64", !"x86-64-v3", !"x86-64-v4"}}
!1 = !{!"min_version", i64 350}
