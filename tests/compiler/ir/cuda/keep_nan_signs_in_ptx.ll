; The mask passes through assembly.
; RUN: weft-opt %s --passes=keep_nan_signs_in_ptx | FileCheck %s

; CHECK: [[MASK:%.+]] = call i32 asm "mov.b32 $0, $1;", "=r,r"(i32 -2147483648)
; CHECK: xor i32 {{.*}}, [[MASK]]

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = fneg float %x
  store float %y, ptr %arguments
  ret void
}
