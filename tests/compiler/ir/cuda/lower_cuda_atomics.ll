; An update gets PTX's scope, and its order becomes a fence.
; RUN: weft-opt %s --passes=lower_cuda_atomics | FileCheck %s

; CHECK: fence syncscope("block") release
; CHECK: atomicrmw add ptr %arguments, i32 1 syncscope("block") monotonic

define void @weft_kernel(ptr %arguments) {
  %old = atomicrmw add ptr %arguments, i32 1 syncscope("group") release
  ret void
}
