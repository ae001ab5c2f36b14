; In shared memory, an addition is a loop.
; RUN: weft-opt %s --passes=emulate_shared_float_atomics | FileCheck %s

; CHECK: cmpxchg
; CHECK-NOT: atomicrmw

@total = internal addrspace(3) global [4 x i8] undef

define void @weft_kernel(ptr %arguments) {
  %p = getelementptr i8, ptr addrspace(3) @total, i32 0
  atomicrmw fadd ptr addrspace(3) %p, float 1.0 monotonic
  ret void
}
