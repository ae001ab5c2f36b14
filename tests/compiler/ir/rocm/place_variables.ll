; Variables and constants get address spaces of their own.
; RUN: weft-opt %s --passes=place_variables | FileCheck %s

; CHECK: @table = internal addrspace(4) constant i32 5
; CHECK: alloca i32, align 4, addrspace(5)

@table = internal constant i32 5

define void @weft_kernel(ptr %arguments) {
  %own = alloca i32
  store i32 1, ptr %own
  ret void
}
