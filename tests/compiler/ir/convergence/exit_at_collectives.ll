; A failed thread goes to the barrier, where all vote.
; RUN: weft-opt %s --passes=exit_at_collectives | FileCheck %s

; CHECK: call i1 @weft.barrier_any(
; CHECK-NOT: call void @weft.thread_exit

define void @weft_kernel(ptr %arguments) {
  %id = call i32 @weft.local_id(i32 0)
  %bad = icmp eq i32 %id, 3
  br i1 %bad, label %fail, label %work
fail:
  call void @weft.thread_exit()
  unreachable
work:
  call void @weft.barrier()
  store volatile i32 1, ptr %arguments
  ret void
}

declare i32 @weft.local_id(i32)
declare void @weft.thread_exit()
declare void @weft.barrier()
