; The first version keeps double, and the second does not.
; RUN: weft-opt %s --passes=version_by_double --profile=opencl | FileCheck %s

; CHECK: ; version 1
; CHECK-NOT: has_double
; CHECK: ; version 2
; CHECK: !"has_double", i64 0

define void @weft_kernel(ptr %arguments) {
  %x = load double, ptr %arguments
  ret void
}
