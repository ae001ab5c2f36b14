; Three barriers become the pair at the unified barrier, after one that clears the flag.
; RUN: weft-opt %s --passes=unify_barriers | FileCheck %s

; CHECK-COUNT-3: call void @weft.barrier()
; CHECK-NOT: call void @weft.barrier()
; CHECK: switch i32

define void @weft_kernel(ptr %arguments) {
  call void @weft.barrier()
  call void @use(i32 1)
  call void @weft.barrier()
  call void @use(i32 2)
  call void @weft.barrier()
  ret void
}

declare void @weft.barrier()
declare void @use(i32)
