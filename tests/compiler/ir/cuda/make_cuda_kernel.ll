; The block and the context are passed by value.
; RUN: weft-opt %s --passes=make_cuda_kernel | FileCheck %s

; CHECK: define ptx_kernel void @weft_kernel(ptr noalias readonly byval([24 x i8]) align 8 %0, ptr noalias readonly byval([32 x i8]) align 8 %1)
; CHECK: "nvvm.reqntid"="64,1,1"

define void @weft_kernel(ptr %arguments) {
  %context = call ptr @weft.context()
  call void @use(ptr %context)
  ret void
}

declare ptr @weft.context()
declare void @use(ptr)

!weft.KernelInfo = !{!0}
!weft.Variant = !{!1}
!0 = !{!"argument_bytes", i64 24, !"argument_alignment", i64 8}
!1 = !{!"fixed_group_size", !{i64 64, i64 1, i64 1}}
