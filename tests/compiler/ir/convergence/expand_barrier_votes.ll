; A vote is a store to shared memory, a barrier and a load.
; RUN: weft-opt %s --passes=expand_barrier_votes | FileCheck %s

; CHECK: br i1 %flag
; CHECK: store i32 3
; CHECK: call void @weft.barrier()
; CHECK: [[SEEN:%.+]] = load i32
; CHECK: icmp eq i32 [[SEEN]], 3

define void @weft_kernel(ptr %arguments) {
  %flag = call i1 @flag()
  %any = call i1 @weft.barrier_any(i1 %flag)
  call void @use(i1 %any)
  ret void
}

declare i1 @weft.barrier_any(i1)
declare void @use(i1)
declare i1 @flag()
