; Metal's profile has no double.
; RUN: not weft-opt %s --passes=check_target_support --profile=metal 2>&1 | FileCheck %s

; CHECK: error: it computes with double, and metal lacks fp64

define void @weft_kernel(ptr %arguments) {
  %x = load double, ptr %arguments
  %y = fadd double %x, %x
  ret void
}
