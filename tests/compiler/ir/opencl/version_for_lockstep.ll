; A barrier that may be skipped needs a version for PoCL.
; RUN: weft-opt %s --passes=version_for_lockstep --profile=opencl | FileCheck %s

; CHECK: ; version 1
; CHECK: opencl1.2-lockstep
; CHECK: ; version 2
; CHECK-NOT: lockstep

define void @weft_kernel(ptr %arguments) {
  %c = call i1 @flag()
  br i1 %c, label %wait, label %end
wait:
  call void @weft.barrier()
  br label %end
end:
  ret void
}

declare void @weft.barrier()
declare i1 @flag()
