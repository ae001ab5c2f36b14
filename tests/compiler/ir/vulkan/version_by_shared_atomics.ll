; Devices without 64-bit atomics in shared memory take a lock.
; RUN: weft-opt %s --passes=version_by_shared_atomics | FileCheck %s

; CHECK: ; version 1
; CHECK: atomicrmw add {{.*}} i64 1
; CHECK: ; version 2
; CHECK: atomicrmw xchg {{.*}} i32 1
; CHECK: !{!"shared_bytes", i64 16}

@total = internal addrspace(3) global [8 x i8] undef

define void @weft_kernel(ptr %arguments) {
  %p = getelementptr i8, ptr addrspace(3) @total, i32 0
  atomicrmw add ptr addrspace(3) %p, i64 1 monotonic
  ret void
}
