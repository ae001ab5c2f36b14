; A failed thread sets a shared flag, which the others test after the barrier.
; RUN: weft-opt %s --passes=exit_by_returning | FileCheck %s

; CHECK: work:
; CHECK-NEXT: call void @weft.barrier()
; CHECK-NEXT: load volatile i32, {{.*}}@shared
; CHECK: store volatile i32 1, {{.*}}@shared

define void @weft_kernel(ptr %arguments) {
  %id = call i32 @weft.local_id(i32 0)
  %bad = icmp eq i32 %id, 3
  br i1 %bad, label %fail, label %work
fail:
  call void @weft.thread_exit()
  unreachable
work:
  call void @weft.barrier()
  ret void
}

declare i32 @weft.local_id(i32)
declare void @weft.thread_exit()
declare void @weft.barrier()
