; A failure reports its text's index, and the thread exits.
; RUN: weft-opt %s --passes=lower_failures | FileCheck %s

; CHECK: call void @weft.thread_exit()
; CHECK: call void @call_weft_report_failure
; CHECK: !"can_fail", i64 1
; CHECK: !{!"broken"}

@what = private constant [7 x i8] c"broken\00"

define void @weft_kernel(ptr %arguments) {
  call void @weft.fail(ptr @what, ptr null)
  unreachable
}

declare void @weft.fail(ptr, ptr)
