; A profile without half computes in float.
; RUN: weft-opt %s --passes=lower_small_floats --profile=vulkan | FileCheck %s

; CHECK: load i16
; CHECK: call float @half_to_float
; CHECK: fadd float
; CHECK: call i32 @float_to_half
; CHECK: store i16

define void @weft_kernel(ptr %arguments) {
  %x = load half, ptr %arguments
  %y = fadd half %x, %x
  store half %y, ptr %arguments
  ret void
}
