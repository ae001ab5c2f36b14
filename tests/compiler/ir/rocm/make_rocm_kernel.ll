; The block is read in place, in constant memory.
; RUN: weft-opt %s --passes=make_rocm_kernel | FileCheck %s

; CHECK: amdgpu_kernel void @weft_kernel(ptr addrspace(4) noalias readonly byref([24 x i8]) align 8 %0, ptr addrspace(4) byref(
; CHECK: "amdgpu-flat-work-group-size"="1,1024"

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 24, !"argument_alignment", i64 8}
