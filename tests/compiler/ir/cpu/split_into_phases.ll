; A loaded value waits in the frame while the step is stopped at the barrier.
; RUN: weft-opt %s --passes=split_into_phases | FileCheck %s

; CHECK: switch i32 %state
; CHECK: i32 6, label
; CHECK: store i32 %v, ptr
; CHECK: store i32 6, ptr %next_state
; CHECK-NEXT: ret void
; CHECK: load i32
; CHECK: call void @use

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %p = load ptr, ptr %arguments
  %v = load i32, ptr %p
  call void @weft.barrier()
  call void @use(i32 %v)
  ret void
}

declare void @weft.barrier()
declare void @use(i32)
