; A load follows a store to another buffer, so a first version needs that buffer for itself.
; RUN: weft-opt %s --passes=find_resources,version_by_aliasing | FileCheck %s

; CHECK: ; version 1
; CHECK: store i32 1, ptr %to, {{.*}}!alias.scope
; CHECK: load i32, ptr %from, {{.*}}!invariant.load
; CHECK: !"exclusive_resources"
; CHECK: ; version 2
; CHECK-NOT: invariant.load
; CHECK-NOT: exclusive_resources

define void @weft_kernel(ptr %arguments) {
  %from = load ptr, ptr %arguments
  %slot = getelementptr i8, ptr %arguments, i64 8
  %to = load ptr, ptr %slot
  store i32 1, ptr %to
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16}
