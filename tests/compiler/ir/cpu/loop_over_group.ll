; The entry becomes a loop over the group's vectors.
; RUN: weft-opt %s --passes=loop_over_group | FileCheck %s

; CHECK: define void @weft_kernel(ptr {{[^,]*}}, ptr {{[^,]*}}, ptr {{[^,]*}}, ptr {{[^,]*}})
; CHECK: call void @use
; CHECK: add {{.*}}i32 {{.*}}, 8

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  call void @use(i32 %x)
  ret void
}

declare void @use(i32)

!weft.ThreadLayout = !{!0}
!0 = !{!"width", i64 8, !"fixed_size", !{i64 64, i64 1, i64 1}}
