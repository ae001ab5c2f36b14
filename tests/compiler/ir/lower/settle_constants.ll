; The code that an answer rules out goes.
; RUN: weft-opt %s --passes=settle_constants | FileCheck %s

; CHECK: define void @weft_kernel
; CHECK-NEXT: end:
; CHECK-NEXT: ret void

define void @weft_kernel(ptr %arguments) {
  br i1 false, label %never, label %end
never:
  call void @weft.barrier()
  br label %end
end:
  ret void
}

declare void @weft.barrier()
