; Without an exact fma, the library computes one.
; RUN: weft-opt %s --passes=emulate_multiply_adds | FileCheck %s

; CHECK: call float @soft_fmaf(

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call float @llvm.fma.f32(float %x, float %x, float %x)
  ret void
}
