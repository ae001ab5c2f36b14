; A barrier orders memory only through its fences.
; RUN: weft-opt %s --passes=lower_rocm_builtins --verify=machine | FileCheck %s

; CHECK: call void @use(i32 64)
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: @llvm.amdgcn.s.barrier()
; CHECK-NEXT: fence syncscope("workgroup") acquire

define void @weft_kernel(ptr addrspace(4) %arguments, ptr addrspace(4) %context) {
  %lanes = call i32 @weft.subgroup_size()
  call void @use(i32 %lanes)
  call void @weft.barrier()
  ret void
}

declare i32 @weft.subgroup_size()
declare void @weft.barrier()
declare void @use(i32)

!weft.Profile = !{!0}
!0 = !{!"subgroup_size", i64 64}
