; A device without exact division gets a long division.
; RUN: weft-opt %s --passes=version_by_exact_arithmetic --profile=opencl | FileCheck %s

; CHECK: ; version 1
; CHECK: !"features", i64 128
; CHECK: ; version 2
; CHECK: lshr i32
; CHECK-NOT: !"features"

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = fdiv float 1.0, %x
  store float %y, ptr %arguments
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"features", i64 128}
