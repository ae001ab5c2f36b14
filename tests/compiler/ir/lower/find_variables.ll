; A global variable gets a slot behind the 12 bytes that the launch gives.
; RUN: weft-opt %s --passes=find_variables | FileCheck %s

; CHECK: store i32 1, ptr @counter
; CHECK: !"argument_bytes", i64 24
; CHECK: !"host_symbol", !"counter", !"bytes", i64 4, !"alignment", i64 4, !"slot", i64 16

@counter = external global [16 x i8] "weft.host_symbol"="counter"

define void @weft_kernel(ptr %arguments) {
  %p = call ptr @weft.variable(ptr @counter, i64 16, i64 4, i64 4, i32 1)
  store i32 1, ptr %p
  ret void
}

declare ptr @weft.variable(ptr, i64, i64, i64, i32)

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 12}
