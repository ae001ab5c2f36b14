; Only a store to memory that the step does not read may bypass the cache.
; RUN: weft-opt %s --passes=mark_non_temporal_stores | FileCheck %s

; CHECK: store i32 %v, ptr %out, align 4, !weft.
; CHECK: store i32 0, ptr %in, align 4{{$}}

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %in = load ptr, ptr %arguments
  %out = load ptr, ptr %group
  %v = load i32, ptr %in
  store i32 %v, ptr %out
  store i32 0, ptr %in
  ret void
}
