; An address that the kernel receives is loaded, and any other is a constant of its own.
; RUN: weft-opt %s --passes=bind_function_addresses | FileCheck %s

; CHECK: @weft.address.0.unneeded = internal constant i8 0
; CHECK: [[ADDRESS:%[0-9]+]] = inttoptr i64
; CHECK: store volatile ptr [[ADDRESS]]
; CHECK: store volatile ptr @weft.address.0.unneeded

@weft.address.0.received = external constant i8
@weft.address.0.unneeded = external constant i8

define void @weft_kernel(ptr %arguments) {
  %variable = alloca ptr
  store volatile ptr @weft.address.0.received, ptr %variable
  store volatile ptr @weft.address.0.unneeded, ptr %variable
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"implicit_arguments", !{!{!"kind", i64 1, !"host_symbol", !"received", !"offset", i64 8}}}
