; A byte's sum is masked in 32 bits, and a sum of 128 bits has two halves.
; RUN: weft-opt %s --passes=legalise_integers --profile=vulkan | FileCheck %s

; CHECK: add i32 {{.*}}, 1
; CHECK: and i32 {{.*}}, 255
; CHECK-NOT: i128
; CHECK: add i64

define void @weft_kernel(ptr %arguments) {
  %byte = load i8, ptr %arguments
  %sum = add i8 %byte, 1
  %wide = zext i8 %sum to i128
  %double = add i128 %wide, %wide
  ret void
}
