; A variable's address comes from its slot.
; RUN: weft-opt %s --passes=bind_variables | FileCheck %s

; CHECK: [[SLOT:%.+]] = getelementptr inbounds i8, ptr %arguments, i64 16
; CHECK: [[P:%.+]] = load ptr, ptr [[SLOT]]
; CHECK: store i32 1, ptr [[P]]

@counter = external global [16 x i8] "weft.host_symbol"="counter"

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr @counter
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"variables", !{!{!"host_symbol", !"counter", !"slot", i64 16}}}
