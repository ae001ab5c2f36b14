; Only the atomic in shared memory is marked.
; RUN: weft-opt %s --passes=mark_local_atomics | FileCheck %s

; CHECK: %local = atomicrmw add ptr %shared, i32 1 syncscope("singlethread")
; CHECK: %global = atomicrmw add ptr %p, i32 1 monotonic, align 4{{$}}

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %p = load ptr, ptr %arguments
  %local = atomicrmw add ptr %shared, i32 1 monotonic
  %global = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}
