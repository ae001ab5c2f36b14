; On cuda 8.0, a query for 7.0 holds and one for 9.0 does not.
; RUN: weft-opt %s --passes=fold_reflection | FileCheck %s

; CHECK: call void @use(i1 true, i1 false)

define void @weft_kernel(ptr %arguments) {
  %volta = call i1 @weft.on(i32 2, i32 700)
  %hopper = call i1 @weft.on(i32 2, i32 900)
  call void @use(i1 %volta, i1 %hopper)
  ret void
}

declare i1 @weft.on(i32, i32)
declare void @use(i1, i1)

!weft.Specialisation = !{!0}
!0 = !{!"where", i64 2, !"version", i64 800}
