; With an exact fma, feature 64, the device's quotient is refined.
; RUN: weft-opt %s --passes=round_divisions_exactly | FileCheck %s

; CHECK: call float @refined_dividef(

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = fdiv float 1.0, %x
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"features", i64 64}
