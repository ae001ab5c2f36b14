; The option prints the kernel under its name.
; RUN: weft-opt %s --passes=print_portable --weft-print-portable | FileCheck %s

; CHECK: ; kernel saxpy
; CHECK: define void @weft_kernel

define void @weft_kernel(ptr %arguments) {
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"name", !"saxpy"}
