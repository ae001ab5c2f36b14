; A product and a sum that may fuse become one operation.
; RUN: weft-opt %s --passes=form_multiply_adds | FileCheck %s

; CHECK: call float @llvm.fmuladd.f32(float %x, float %x, float 1.0

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %product = fmul contract float %x, %x
  %sum = fadd contract float %product, 1.0
  ret void
}
