; The first thread's store needs no condition.
; RUN: weft-opt %s --passes=find_dynamic_shared_accesses | FileCheck %s

; CHECK: !{!"dynamic_shared_accesses", [[LISTS:![0-9]+]]}
; CHECK: [[LISTS]] = !{[[GUARDS:![0-9]+]]}
; CHECK: [[GUARDS]] = !{}

@weft_dynamic_shared = external addrspace(3) global [0 x i8]

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr addrspace(3) @weft_dynamic_shared
  ret void
}
