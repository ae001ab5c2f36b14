; The load after a subgroup barrier gets an offset that comes from a shuffle.
; RUN: weft-opt %s --passes=chain_subgroup_barriers --profile=webgpu | FileCheck %s

; CHECK: store i32 1, ptr addrspace(3) @shared
; CHECK: [[SHUFFLED:%.*]] = call i32 @weft.shuffle
; CHECK: [[ZERO:%.*]] = and i32 [[SHUFFLED]]
; CHECK: shl i32 [[ZERO]], 4
; CHECK: load i32

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr addrspace(3) @shared
  call void @weft.subgroup_barrier()
  %p = getelementptr i8, ptr addrspace(3) @shared, i32 4
  %x = load i32, ptr addrspace(3) %p
  ret void
}

declare void @weft.subgroup_barrier()

@shared = internal addrspace(3) global [64 x i32] undef
