; A conversion to float and back is not taken for nothing.
; RUN: weft-opt %s --passes=hide_round_trips | FileCheck %s

; CHECK: [[SUM:%.+]] = fadd float %real,
; CHECK: fptosi float [[SUM]]

define void @weft_kernel(ptr %arguments) {
  %x = load i32, ptr %arguments
  %real = sitofp i32 %x to float
  %back = fptosi float %real to i32
  ret void
}
