; An update has the device's scope, and is in coarse-grained memory.
; RUN: weft-opt %s --passes=lower_rocm_atomics | FileCheck %s

; CHECK: syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory

define void @weft_kernel(ptr %arguments) {
  %old = atomicrmw max ptr %arguments, i32 1 monotonic
  ret void
}
