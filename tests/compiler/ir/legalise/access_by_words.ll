; Other threads may write the rest of a shared word, so a byte's store is two atomics.
; RUN: weft-opt %s --passes=access_by_words | FileCheck %s

; CHECK: atomicrmw and {{.*}} i32 -65281
; CHECK: atomicrmw or

@bytes = internal addrspace(3) global [64 x i8] undef

define void @weft_kernel(ptr %arguments) {
  %p = getelementptr i8, ptr addrspace(3) @bytes, i32 5
  store i8 1, ptr addrspace(3) %p
  ret void
}
