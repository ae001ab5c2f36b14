; A quotient asks for exact division, feature 128.
; RUN: weft-opt %s --passes=require_exact_arithmetic | FileCheck %s

; CHECK: !"features", i64 128

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = fdiv float 1.0, %x
  ret void
}
