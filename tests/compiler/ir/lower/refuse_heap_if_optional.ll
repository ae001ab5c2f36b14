; An optional kernel may have a stack on the heap, and no blocks.
; RUN: weft-opt %s --passes=refuse_heap_if_optional | FileCheck %s

; CHECK: call ptr @weft.allocate_stack(
; CHECK-NEXT: call void @weft.refuse(
; CHECK-NOT: call void @free

define void @weft_kernel(ptr %arguments) {
  %block = load ptr, ptr %arguments
  %stack = call ptr @weft.allocate_stack(i64 4096, i64 8192)
  call void @free(ptr %block)
  ret void
}

declare void @free(ptr)
declare ptr @weft.allocate_stack(i64, i64)

!weft.KernelInfo = !{!0}
!0 = !{!"host_access", !1}
!1 = !{!"is_optional", i64 1}
