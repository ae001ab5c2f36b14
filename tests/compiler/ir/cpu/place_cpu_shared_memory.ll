; A shared variable is in the memory that the step is given.
; RUN: weft-opt %s --passes=place_cpu_shared_memory | FileCheck %s

; CHECK: getelementptr inbounds i8, ptr %shared, i64 0
; CHECK: !"shared_bytes", i64 256, !"launch_shared_bytes", i64 256

@tile = internal addrspace(3) global [256 x i8] undef

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  store i32 1, ptr addrspace(3) @tile
  ret void
}
