; The array gets the alignment of a vector, and the second load is seen to follow the first.
; RUN: weft-opt %s --passes=expose_shared_vectors | FileCheck %s

; CHECK: @tile = {{.*}} align 16
; CHECK: load float, ptr addrspace(3) %first, align 16
; CHECK: [[NEXT:%[0-9]+]] = getelementptr i8, ptr addrspace(3) %first, i64 4
; CHECK: load float, ptr addrspace(3) [[NEXT]], align 4

@tile = internal addrspace(3) global [256 x float] undef, align 4

define void @weft_kernel(ptr %arguments) {
  %i = load i64, ptr %arguments
  %four_i = shl i64 %i, 2
  %odd = or disjoint i64 %four_i, 1
  %first = getelementptr float, ptr addrspace(3) @tile, i64 %four_i
  %second = getelementptr float, ptr addrspace(3) @tile, i64 %odd
  %x = load float, ptr addrspace(3) %first
  %y = load float, ptr addrspace(3) %second
  ret void
}
