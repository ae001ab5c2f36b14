; The library's report is inlined.
; RUN: weft-opt %s --passes=link_reporting | FileCheck %s

; CHECK-NOT: call_weft_report
; CHECK: @weft.context()
; CHECK-NOT: call_weft_report

declare void @call_weft_report_failure(i32, ptr)

define void @weft_kernel(ptr %arguments) {
  call void @call_weft_report_failure(i32 0, ptr null)
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"can_fail", i64 1}
