; A declared group size becomes a constant and a fact.
; RUN: weft-opt %s --passes=apply_declarations | FileCheck %s

; CHECK-NOT: call void @weft.fixed_group_size
; CHECK: call void @use(i32 2)
; CHECK: !{i64 64, i64 2, i64 1}

define void @weft_kernel(ptr %arguments) {
  call void @weft.fixed_group_size(i32 64, i32 2, i32 1)
  %height = call i32 @weft.group_size(i32 1)
  call void @use(i32 %height)
  ret void
}

declare void @weft.fixed_group_size(i32, i32, i32)
declare i32 @weft.group_size(i32)
declare void @use(i32)
