; An array whose size has a small bound becomes a plain variable.
; RUN: weft-opt %s --passes=simplify_until_legal | FileCheck %s

; CHECK: alloca [63 x i8]

define void @weft_kernel(ptr %arguments) {
  %n = load i64, ptr %arguments
  %few = and i64 %n, 63
  %scratch = alloca i8, i64 %few
  call void @weft.load_matrix(ptr %scratch, i32 0, i32 0, i32 0, i32 0, i32 0)
  ret void
}

declare void @weft.load_matrix(ptr, i32, i32, i32, i32, i32)

!weft.EarlyViolations = !{!0}
!0 = !{!"violations", !{!{!"message", !"an array"}}}
