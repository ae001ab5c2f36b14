; A shuffle goes through shared memory, between two barriers.
; RUN: weft-opt %s --passes=emulate_subgroups | FileCheck %s

; CHECK: addrspace(3) global [4096 x i8]
; CHECK: store i32 5
; CHECK: call void @weft.barrier()
; CHECK: load i32
; CHECK: call void @weft.barrier()
; CHECK-NOT: call i32 @weft.shuffle

define void @weft_kernel(ptr %arguments) {
  %to = load ptr, ptr %arguments
  %word = call i32 @weft.shuffle(i32 5, i32 3, i32 0)
  store i32 %word, ptr %to
  ret void
}

declare i32 @weft.shuffle(i32, i32, i32)

!weft.KernelInfo = !{!0}
!0 = !{!"fixed_subgroup_size", i64 32, !"emulates_subgroups", i64 1}
