; Tint refuses an array of 65,536 elements.
; RUN: not weft-opt %s --passes=check_array_sizes 2>&1 | FileCheck %s

; CHECK: a local variable of 262144 bytes

define void @weft_kernel(ptr %arguments) {
  %large = alloca [65536 x i32]
  ret void
}
