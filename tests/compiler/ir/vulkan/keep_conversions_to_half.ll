; A conversion whose way back the driver could find is multiplied by a one that the driver cannot see.
; RUN: weft-opt %s --passes=keep_conversions_to_half | FileCheck %s

; CHECK: %[[ONE:.*]] = uitofp i32 {{.*}} to half
; CHECK: %[[KEPT:.*]] = fmul half %narrow, %[[ONE]]
; CHECK: fpext half %[[KEPT]] to float

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %narrow = fptrunc float %x to half
  %back = fpext half %narrow to float
  store float %back, ptr %arguments
  ret void
}
