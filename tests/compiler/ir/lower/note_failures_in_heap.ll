; A failed thread marks its launch in the heap, whose address is at byte 8 of the arguments.
; RUN: weft-opt %s --passes=note_failures_in_heap | FileCheck %s

; CHECK: getelementptr inbounds i8, ptr %arguments, i64 8
; CHECK: call void @call_weft_heap_note_failure(
; CHECK-NEXT: call void @weft.thread_exit()

define void @weft_kernel(ptr %arguments) {
  call void @weft.thread_exit()
  unreachable
}

declare void @weft.thread_exit()

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16, !"implicit_arguments", !{!{!"offset", i64 8}}}
