; A kernel with a quotient gets a first version that needs exact_fma, which is bit 6, and one that does not.
; RUN: weft-opt %s --passes=version_by_exact_fma --profile=webgpu | FileCheck %s

; CHECK: version 1
; CHECK: !"features", i64 64
; CHECK: version 2
; CHECK-NOT: !"features"

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = fdiv float 1.0, %x
  store float %y, ptr %arguments
  ret void
}
