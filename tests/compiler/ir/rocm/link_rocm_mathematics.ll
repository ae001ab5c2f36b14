; The back end's own exponential is accurate enough.
; RUN: weft-opt %s --passes=link_rocm_mathematics | FileCheck %s

; CHECK: call float @llvm.exp.f32(float %x)

declare float @expf(float)

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call float @expf(float %x)
  store float %y, ptr %arguments
  ret void
}
