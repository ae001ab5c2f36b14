; Builtins become special registers and PTX's instructions.
; RUN: weft-opt %s --passes=lower_cuda_builtins --verify=machine | FileCheck %s

; CHECK: @llvm.nvvm.read.ptx.sreg.tid.y()
; CHECK: @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)

define void @weft_kernel(ptr %arguments) {
  %y = call i32 @weft.local_id(i32 1)
  call void @weft.barrier()
  ret void
}

declare i32 @weft.local_id(i32)
declare void @weft.barrier()
