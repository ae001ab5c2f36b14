; The driver must not see that it counts a byte's bits.
; RUN: weft-opt %s --passes=hide_vulkan_patterns | FileCheck %s

; CHECK: [[ZERO:%.+]] = call i32 @weft.opaque_zero()
; CHECK: [[HIDDEN:%.+]] = xor i32 [[ZERO]], %word
; CHECK: @llvm.ctpop.i32(i32 [[HIDDEN]])

define void @weft_kernel(ptr %arguments) {
  %byte = load i8, ptr %arguments
  %word = zext i8 %byte to i32
  %count = call i32 @llvm.ctpop.i32(i32 %word)
  ret void
}
