; A quotient of halves goes through float, and a sum stays.
; RUN: weft-opt %s --passes=widen_inexact_half_operations | FileCheck %s

; CHECK: %sum = fadd half
; CHECK: fdiv float
; CHECK: fptrunc float {{.*}} to half

define void @weft_kernel(ptr %arguments) {
  %x = load half, ptr %arguments
  %sum = fadd half %x, %x
  %quotient = fdiv half %sum, %x
  ret void
}
