; The driver must not see that it negates 16 bits.
; RUN: weft-opt %s --passes=hide_opencl_patterns | FileCheck %s

; CHECK: [[HIDDEN:%.+]] = xor i32
; CHECK: %negated = sub i32 [[HIDDEN]], %word

define void @weft_kernel(ptr %arguments) {
  %short = load i16, ptr %arguments
  %word = sext i16 %short to i32
  %negated = sub i32 0, %word
  ret void
}
