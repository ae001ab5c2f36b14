; A structure is loaded member by member.
; RUN: weft-opt %s --passes=reduce_to_scalars --profile=cpu | FileCheck %s

; CHECK: [[SECOND:%.+]] = load float
; CHECK: call void @use(float [[SECOND]])

define void @weft_kernel(ptr %arguments) {
  %pair = load { i32, float }, ptr %arguments
  %second = extractvalue { i32, float } %pair, 1
  call void @use(float %second)
  ret void
}

declare void @use(float)

!weft.Variant = !{!0}
!0 = !{!"architecture", !"x86-64-v3"}
