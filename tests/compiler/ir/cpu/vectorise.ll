; Lanes that store consecutive elements store one vector.
; RUN: weft-opt %s --passes=vectorise | FileCheck %s

; CHECK: store <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %p = load ptr, ptr %arguments
  %lane = call i32 @weft.subgroup_lane()
  %index = zext i32 %lane to i64
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 %lane, ptr %at
  ret void
}

declare i32 @weft.subgroup_lane()

!weft.Variant = !{!0}
!weft.ThreadLayout = !{!1}
!0 = !{!"architecture", !"x86-64-v3"}
!1 = !{!"width", i64 8}
