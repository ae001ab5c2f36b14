; Of two loads that are a row apart, the upper one trails. The next group goes on along their rows.
; RUN: weft-opt %s --passes=note_access_motion | FileCheck %s

; CHECK: %upper = {{.*}} !weft.motion [[UPPER:![0-9]+]]
; CHECK: %lower = {{.*}} !weft.motion [[LOWER:![0-9]+]]
; CHECK: [[UPPER]] = !{!"next_group", !"along_rows", !"is_trailing", i64 1}
; CHECK: [[LOWER]] = !{!"next_group", !"along_rows"}

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %in = load ptr, ptr %arguments
  %width = load i32, ptr %slots
  %id = load i32, ptr %group
  %first = mul i32 %id, 64
  %column = add i32 %first, %x
  %row = mul i32 %y, %width
  %i = add i32 %row, %column
  %j = add i32 %i, %width
  %p = getelementptr float, ptr %in, i32 %i
  %q = getelementptr float, ptr %in, i32 %j
  %upper = load float, ptr %p
  %lower = load float, ptr %q
  ret void
}
