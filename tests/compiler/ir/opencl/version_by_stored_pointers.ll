; A kernel with a heap gets a version that needs stored_pointers, which is feature 16, and one that confines them.
; RUN: weft-opt %s --passes=version_by_stored_pointers --profile=opencl | FileCheck %s

; CHECK: ; version 1
; CHECK-NOT: !"confines_stored_pointers", i64 1
; CHECK: !"features", i64 16
; CHECK-NOT: !"confines_stored_pointers", i64 1
; CHECK: ; version 2
; CHECK-NOT: !"features"
; CHECK: !"confines_stored_pointers", i64 1

define void @weft_kernel(ptr %arguments) {
  %buffer = load ptr, ptr %arguments
  %stored = load ptr, ptr %buffer
  store i32 1, ptr %stored
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16, !"implicit_arguments", !{!{!"offset", i64 8}}}
!weft.Variant = !{!1}
!1 = !{!"resources", !{!{}, !{!"offset", i64 8}}}
