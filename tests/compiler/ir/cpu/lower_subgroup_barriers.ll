; A subgroup's barrier only orders the compiler.
; RUN: weft-opt %s --passes=lower_subgroup_barriers | FileCheck %s

; CHECK: fence syncscope("singlethread") acq_rel

define void @weft_kernel(ptr %arguments) {
  call void @weft.subgroup_barrier()
  ret void
}

declare void @weft.subgroup_barrier()
