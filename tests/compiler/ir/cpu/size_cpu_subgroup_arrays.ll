; A word for each subgroup of 16 threads takes 256 bytes.
; RUN: weft-opt %s --passes=size_cpu_subgroup_arrays | FileCheck %s

; CHECK: addrspace(3) global [256 x i8]

@words = internal addrspace(3) global [4096 x i8] undef, align 4 "weft.per_subgroup"

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr addrspace(3) @words
  ret void
}
