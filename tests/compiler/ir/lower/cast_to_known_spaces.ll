; A pointer from the arguments is global.
; RUN: weft-opt %s --passes=cast_to_known_spaces | FileCheck %s

; CHECK: [[GLOBAL:%.+]] = addrspacecast ptr %p to ptr addrspace(1)
; CHECK: [[BACK:%.+]] = addrspacecast ptr addrspace(1) [[GLOBAL]] to ptr
; CHECK: store i32 1, ptr [[BACK]]

define void @weft_kernel(ptr %arguments) {
  %p = load ptr, ptr %arguments
  store i32 1, ptr %p
  ret void
}
