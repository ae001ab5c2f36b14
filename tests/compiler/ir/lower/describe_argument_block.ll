; The block is read-only, and has the kernel's size and alignment.
; RUN: weft-opt %s --passes=describe_argument_block | FileCheck %s

; CHECK: @weft_kernel(ptr noalias readonly align 8 dereferenceable(24) %arguments)

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 24, !"argument_alignment", i64 8}
