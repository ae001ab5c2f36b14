; The launch chooses between the update with and without the promise.
; RUN: weft-opt %s --passes=allow_fine_grained_memory | FileCheck %s

; CHECK: br i1
; CHECK: atomicrmw max ptr %p, i32 1 monotonic, align 4{{$}}
; CHECK: atomicrmw max {{.*}}!amdgpu.no.fine.grained.memory

define void @weft_kernel(ptr %p, ptr addrspace(4) %context) {
  %old = atomicrmw max ptr %p, i32 1 monotonic, !amdgpu.no.fine.grained.memory !{}
  ret void
}
