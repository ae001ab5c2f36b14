; A pointer that comes out of a buffer must be in the range of the heap, whose address is at byte 8 of the arguments.
; RUN: weft-opt %s --passes=confine_stored_pointers --profile=opencl | FileCheck %s

; CHECK: ptrtoint ptr %stored to i64
; CHECK: br i1
; CHECK: store i32 1, ptr %stored
; CHECK: call void @weft.thread_exit()
; CHECK: must point into the heap

define void @weft_kernel(ptr %arguments) {
  %buffer = load ptr, ptr %arguments
  %stored = load ptr, ptr %buffer
  store i32 1, ptr %stored
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16, !"implicit_arguments", !{!{!"offset", i64 8}}}
!weft.HeapUse = !{!2}
!2 = !{!"confines_stored_pointers", i64 1}
!weft.Variant = !{!1}
!1 = !{!"resources", !{!{}, !{!"offset", i64 8}}}
