; A dead value is not kept across the barrier.
; RUN: weft-opt %s --passes=prepare_for_phases | FileCheck %s

; CHECK-NOT: %dead
; CHECK: !{!"resumes", i64 1}

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %dead = add i32 %x, 1
  call void @weft.barrier()
  ret void
}

declare void @weft.barrier()

!weft.Variant = !{!0}
!0 = !{!"architecture", !"x86-64-v3"}
