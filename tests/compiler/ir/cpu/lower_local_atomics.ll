; A marked atomic is plain.
; RUN: weft-opt %s --passes=lower_local_atomics | FileCheck %s

; CHECK: load i32, ptr %shared
; CHECK: store i32
; CHECK-NOT: atomicrmw

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %old = atomicrmw add ptr %shared, i32 1 syncscope("singlethread") monotonic
  ret void
}
