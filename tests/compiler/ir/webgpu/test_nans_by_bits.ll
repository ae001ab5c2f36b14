; No comparison is left that a driver could fold by assuming that there are no NaNs.
; RUN: weft-opt %s --passes=test_nans_by_bits --profile=webgpu | FileCheck %s

; CHECK: icmp ugt i32 {{.*}}, 2139095040
; CHECK: fcmp ogt float %x, 0.0
; CHECK-NOT: call float @llvm.maxnum

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %is_nan = fcmp uno float %x, 0.0
  %y = call float @llvm.maxnum.f32(float %x, float 0.0)
  ret void
}
