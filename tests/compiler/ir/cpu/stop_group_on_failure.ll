; After its failure path, the step says that it has failed.
; RUN: weft-opt %s --passes=outline_failure_paths,stop_group_on_failure | FileCheck %s

; CHECK: store i32 4, ptr %next_state
; CHECK-NEXT: ret void

define void @weft_kernel(ptr %arguments, ptr %group, ptr "weft.shared" %shared, ptr %slots, ptr %arrays,
                         i32 %x, i32 %y, i32 %z, i32 %state, ptr %next_state) {
  %bad = call i1 @flag()
  br i1 %bad, label %fail, label %end
fail:
  call void @weft.thread_exit()
  unreachable
end:
  ret void
}

declare void @weft.thread_exit()
declare i1 @flag()
