; An approximate sine is the language's own.
; RUN: weft-opt %s --passes=use_shader_approximations | FileCheck %s

; CHECK: call float @weft.native.sin(float %x)

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call afn float @llvm.sin.f32(float %x)
  ret void
}
