; The first version keeps half, and the second does not.
; RUN: weft-opt %s --passes=version_by_half --profile=opencl | FileCheck %s

; CHECK: ; version 1
; CHECK-NOT: has_half
; CHECK: ; version 2
; CHECK: !"has_half", i64 0

define void @weft_kernel(ptr %arguments) {
  %x = load half, ptr %arguments
  %y = fadd half %x, %x
  ret void
}
