; The entry aligns its stack to a register.
; RUN: weft-opt %s --passes=make_ordinary_code | FileCheck %s

; CHECK: alignstack=32 "stackrealign"

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"architecture", !"x86-64-v3"}
