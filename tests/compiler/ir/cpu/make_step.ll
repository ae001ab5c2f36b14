; A thread's place is the step's own plus its lane.
; RUN: weft-opt %s --passes=make_step | FileCheck %s

; CHECK: define void @weft_kernel(ptr {{.*}}%0, ptr {{.*}}%1, ptr "weft.shared" %2,
; CHECK: call i32 @weft.subgroup_lane()
; CHECK: [[X:%.+]] = or disjoint i32
; CHECK: call void @use(i32 [[X]])

define void @weft_kernel(ptr %arguments) {
  %x = call i32 @weft.local_id(i32 0)
  call void @use(i32 %x)
  ret void
}

declare i32 @weft.local_id(i32)
declare void @use(i32)

!weft.ThreadLayout = !{!0}
!0 = !{!"width", i64 8}
