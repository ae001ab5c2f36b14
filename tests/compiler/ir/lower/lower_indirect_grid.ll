; Each group that is launched takes turns at the groups of the grid in the buffer. Only a kernel that needs it gets a
; barrier between turns.
; RUN: weft-opt %s --passes=lower_indirect_grid | FileCheck %s --check-prefixes=CHECK,FREE
; RUN: sed 's/^  ;barrier//' %s > %t.ll && weft-opt %t.ll --passes=lower_indirect_grid | FileCheck %s --check-prefixes=CHECK,BARRIER

; CHECK: [[COUNTS:%[0-9]+]] = load ptr
; CHECK: [[WIDTH:%[0-9]+]] = load i32
; CHECK: [[FIRST:%[0-9]+]] = call i32 @weft.group_id(i32 0)
; CHECK: [[NUMBER:%[0-9]+]] = phi i32 [ [[FIRST]], %{{[0-9]+}} ], [ [[NEXT:%[0-9]+]],
; CHECK: icmp uge i32 [[NUMBER]], [[WIDTH]]
; CHECK: [[X:%[0-9]+]] = phi i32 [ [[NUMBER]],
; CHECK: add i32 [[X]], [[WIDTH]]
; CHECK: store i32
; FREE-NOT: call void @weft.barrier
; BARRIER: call void @weft.barrier
; CHECK: [[STEP:%[0-9]+]] = call i32 @weft.group_count(i32 0)
; CHECK: [[NEXT]] = add nuw i32 [[NUMBER]], [[STEP]]
; CHECK: !"loops_over_groups", i64 1

declare void @weft.loop_over_groups()
declare void @weft.barrier()
declare i32 @weft.group_id(i32)
declare i32 @weft.group_count(i32)

define void @weft_kernel(ptr %arguments) {
  call void @weft.loop_over_groups()
  %slot = getelementptr i8, ptr %arguments, i64 8
  %out = load ptr, ptr %slot
  %id = call i32 @weft.group_id(i32 0)
  %count = call i32 @weft.group_count(i32 0)
  ;barrier call void @weft.barrier()
  %sum = add i32 %id, %count
  store i32 %sum, ptr %out
  ret void
}
