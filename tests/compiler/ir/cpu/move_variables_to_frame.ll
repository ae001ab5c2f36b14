; A step with a barrier keeps its variables behind the frame's header.
; RUN: weft-opt %s --passes=move_variables_to_frame | FileCheck %s

; CHECK: getelementptr i8, ptr %arrays, i64 16
; CHECK: !{!"bytes", i64 272}

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %own = alloca [64 x float], align 16
  call void @weft.barrier()
  call void @use(ptr %own)
  ret void
}

declare void @weft.barrier()
declare void @use(ptr)
