; What no device can run is an error.
; RUN: not weft-opt %s --passes=check_legality 2>&1 | FileCheck %s

; CHECK: error: a kernel cannot call a function with a variable number of arguments through a pointer

define void @weft_kernel(ptr %arguments) {
  %callee = load ptr, ptr %arguments
  call void (...) %callee()
  ret void
}
