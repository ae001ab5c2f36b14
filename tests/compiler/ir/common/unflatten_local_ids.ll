; The workgroup is one row, so y is a quotient.
; RUN: weft-opt %s --passes=unflatten_local_ids | FileCheck %s

; CHECK: [[RANK:%.+]] = call i32 @weft.local_id(i32 0)
; CHECK: [[Y:%.+]] = udiv i32 [[RANK]], 16
; CHECK: call void @use(i32 [[Y]])

define void @weft_kernel(ptr %arguments) {
  %y = call i32 @weft.local_id(i32 1)
  call void @use(i32 %y)
  ret void
}

declare i32 @weft.local_id(i32)
declare void @use(i32)

!weft.Variant = !{!0}
!0 = !{!"fixed_group_size", !{i64 16, i64 8, i64 1}}
