; Only a volatile store to shared memory gets barriers.
; RUN: weft-opt %s --passes=keep_warps_in_lockstep | FileCheck %s

; CHECK: call void @weft.masked_barrier(i64 0)
; CHECK: store volatile i32 1
; CHECK: call void @weft.masked_barrier(i64 0)
; CHECK-NOT: call void @weft.masked_barrier

@shared = internal addrspace(3) global i32 undef

define void @weft_kernel(ptr %arguments) {
  call void @weft.lockstep_warps()
  store volatile i32 1, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  store i32 2, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  %buffer = load ptr, ptr %arguments
  store volatile i32 3, ptr %buffer
  ret void
}

declare void @weft.lockstep_warps()
