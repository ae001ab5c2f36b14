; A double is rounded by adding 2^52, and a float by the driver.
; RUN: weft-opt %s --passes=expand_double_rounding | FileCheck %s

; CHECK: fadd double {{.*}}, 0x4330000000000000
; CHECK-NOT: call double @llvm.floor
; CHECK: call float @llvm.floor.f32

define void @weft_kernel(ptr %arguments) {
  %x = load double, ptr %arguments
  %y = call double @llvm.floor.f64(double %x)
  %z = call float @llvm.floor.f32(float 1.5)
  ret void
}
