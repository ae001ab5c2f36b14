; OpenCL has its own sine, but its remainder is avoided.
; RUN: weft-opt %s --passes=link_c_library --profile=opencl | FileCheck %s

; CHECK: call float @sinf
; CHECK-NOT: call {{.*}}@remainderf

declare float @sinf(float)
declare float @remainderf(float, float)

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call float @sinf(float %x)
  %z = call float @remainderf(float %y, float %x)
  store float %z, ptr %arguments
  ret void
}
