; A thread that would return is carried to the barrier, and skips only the store.
; RUN: weft-opt %s --passes=make_convergent | FileCheck %s

; CHECK: define void @weft_kernel
; CHECK-NOT: br i1
; CHECK: call void @weft.barrier()
; CHECK: br i1
; CHECK: store volatile

define void @weft_kernel(ptr %arguments) {
  %id = call i32 @weft.local_id(i32 0)
  %outside = icmp ugt i32 %id, 9
  br i1 %outside, label %end, label %work
work:
  call void @weft.barrier()
  store volatile i32 1, ptr %arguments
  br label %end
end:
  ret void
}

declare i32 @weft.local_id(i32)
declare void @weft.barrier()
