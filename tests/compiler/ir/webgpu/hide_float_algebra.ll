; Kahan's correction, a choice between compared numbers and an infinity are hidden. An addend that may fuse is not.
; RUN: weft-opt %s --passes=hide_float_algebra --profile=webgpu | FileCheck %s

; CHECK: xor i32 {{.*}}, 2139095040
; CHECK: %sum = fadd
; CHECK: [[SUM:%.*]] = bitcast i32 {{.*}} to float
; CHECK: %error = fsub contract float [[SUM]], %x
; CHECK-NEXT: @llvm.fmuladd.f32(float %x, float %x, float %error)
; CHECK: [[X:%.*]] = bitcast i32 {{.*}} to float
; CHECK: fcmp ogt float [[X]], 9.0
; CHECK: select i1 %is_large, float 9.0{{.*}}, float %x

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %sum = fadd float %x, 3.0
  %error = fsub contract float %sum, %x
  %more = call float @llvm.fmuladd.f32(float %x, float %x, float %error)
  %is_large = fcmp ogt float %x, 9.0
  %bounded = select i1 %is_large, float 9.0, float %x
  store float 0x7FF0000000000000, ptr %arguments
  ret void
}
