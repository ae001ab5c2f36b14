; A division by a variable becomes a call, and one by a constant stays.
; RUN: weft-opt %s --passes=hide_divisions | FileCheck %s

; CHECK: call float @weft_hidden_division{{[0-9]+}}(float 1.0{{.*}}, float %x)
; CHECK: %quick = fdiv

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %slow = fdiv float 1.0, %x
  %quick = fdiv float %x, 3.0
  ret void
}
