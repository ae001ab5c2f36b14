; A float atomic gives a version with feature 8, and one without.
; RUN: weft-opt %s --passes=version_by_vulkan_features | FileCheck %s

; CHECK: ; version 1
; CHECK: !{!"features", i64 8}
; CHECK: ; version 2
; CHECK: !{!"has_float_atomics", i64 0}

define void @weft_kernel(ptr %arguments) {
  %old = atomicrmw fadd ptr %arguments, float 1.0 monotonic
  ret void
}
