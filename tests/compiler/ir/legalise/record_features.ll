; A double needs fp64, and a byte's load narrow storage: bits 0 and 5.
; RUN: weft-opt %s --passes=record_features | FileCheck %s

; CHECK: !{!"features", i64 33}

define void @weft_kernel(ptr %arguments) {
  %byte = load i8, ptr %arguments
  %x = uitofp i8 %byte to double
  ret void
}
