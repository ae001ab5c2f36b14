; A negation that is stored flips the bit, and one that is added stays.
; RUN: weft-opt %s --passes=keep_nan_signs | FileCheck %s

; CHECK: xor i32 {{.*}}, -2147483648
; CHECK: %sum = fadd float %negated

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %negated = fneg float %x
  store float %negated, ptr %arguments
  %sum = fadd float %negated, 1.0
  ret void
}
