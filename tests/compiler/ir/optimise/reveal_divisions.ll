; The call is a division again.
; RUN: weft-opt %s --passes=reveal_divisions | FileCheck %s

; CHECK: fdiv float 1.0{{.*}}, %x

declare float @weft_hidden_division2(float, float)

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call float @weft_hidden_division2(float 1.0, float %x)
  ret void
}
