; A target may have put the array in its space for private memory.
; RUN: weft-opt %s --passes=tabulate_constant_arrays | FileCheck %s

; CHECK-NOT: alloca
; CHECK: %[[ITEM:.*]] = getelementptr i32, ptr @table, i32 %i
; CHECK: load i32, ptr %[[ITEM]]

define void @weft_kernel(ptr %arguments) {
  %array = alloca [2 x i32]
  %private = addrspacecast ptr %array to ptr addrspace(5)
  store i32 5, ptr addrspace(5) %private
  %second = getelementptr i8, ptr addrspace(5) %private, i32 4
  store i32 7, ptr addrspace(5) %second
  %i = load i32, ptr %arguments
  %item = getelementptr i32, ptr addrspace(5) %private, i32 %i
  %value = load i32, ptr addrspace(5) %item
  store i32 %value, ptr %arguments
  ret void
}
