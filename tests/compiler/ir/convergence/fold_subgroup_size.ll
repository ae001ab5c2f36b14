; An emulated subgroup has a constant size, and its lanes follow the threads' ranks.
; RUN: weft-opt %s --passes=fold_subgroup_size | FileCheck %s

; CHECK: [[LANE:%[0-9]+]] = and i32 %{{[0-9]+}}, 7
; CHECK: call void @use(i32 8, i32 [[LANE]])

define void @weft_kernel(ptr %arguments) {
  %size = call i32 @weft.subgroup_size()
  %lane = call i32 @weft.subgroup_lane()
  call void @use(i32 %size, i32 %lane)
  ret void
}

declare i32 @weft.subgroup_size()
declare i32 @weft.subgroup_lane()
declare void @use(i32, i32)

!weft.KernelInfo = !{!0}
!0 = !{!"fixed_subgroup_size", i64 8, !"emulates_subgroups", i64 1}
