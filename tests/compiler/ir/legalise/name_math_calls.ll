; LLVM's own forms become calls by C name.
; RUN: weft-opt %s --passes=name_math_calls | FileCheck %s

; CHECK: call float @sinf(float %x)
; CHECK: call float @fmodf(

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call float @llvm.sin.f32(float %x)
  %z = frem float %y, %x
  ret void
}
