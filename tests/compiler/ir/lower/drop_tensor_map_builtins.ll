; The map is then read at its own address.
; RUN: weft-opt %s --passes=drop_tensor_map_builtins | FileCheck %s

; CHECK: call void @use(ptr %arguments)

define void @weft_kernel(ptr %arguments) {
  %map = call ptr @weft.tensor_map(ptr %arguments)
  call void @use(ptr %map)
  ret void
}

declare ptr @weft.tensor_map(ptr)
declare void @use(ptr)
