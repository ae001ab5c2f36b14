; An approximate sine is one instruction.
; RUN: weft-opt %s --passes=link_cuda_mathematics | FileCheck %s

; CHECK: call float @llvm.nvvm.sin.approx.ftz.f(float %x)

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call afn float @llvm.sin.f32(float %x)
  store float %y, ptr %arguments
  ret void
}
