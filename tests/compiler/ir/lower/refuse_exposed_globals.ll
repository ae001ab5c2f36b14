; An optional kernel may read a constant, and may not store its address.
; RUN: weft-opt %s --passes=refuse_exposed_globals | FileCheck %s

; CHECK: the address of 'table' meets the host's pointers
; CHECK: store i32 %value, ptr %out
; CHECK-NEXT: call void @weft.refuse(
; CHECK-NEXT: ret void

@table = constant [2 x i32] [i32 1, i32 2]

define void @weft_kernel(ptr %arguments) {
  %out = load ptr, ptr %arguments
  %value = load i32, ptr @table
  store i32 %value, ptr %out
  store ptr @table, ptr %out
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"host_access", !1}
!1 = !{!"is_enabled", i64 1, !"is_optional", i64 1}
