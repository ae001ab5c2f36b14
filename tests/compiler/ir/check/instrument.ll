; An access through a pointer calls the runtime with a site that describes it.
; RUN: weft-opt %s --passes=instrument | FileCheck %s

; CHECK: call void @weft_check_access(i32 {{[0-9]+}}, ptr %p, ptr %p, i64 4)
; CHECK-NEXT: store i32 1, ptr %p
; CHECK: !weft.CheckProgram

define void @weft_kernel(ptr %arguments) {
  %p = load ptr, ptr %arguments
  store i32 1, ptr %p
  ret void
}
