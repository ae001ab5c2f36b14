; No thread returns early, so the code for a group that lacks some goes.
; RUN: weft-opt %s --passes=simplify_for_whole_groups | FileCheck %s

; CHECK: call void @use(i32 1)
; CHECK-NOT: is_convergent

define void @weft_kernel(ptr %arguments) {
  %whole = call i1 @weft.subgroup_is_whole()
  %chosen = select i1 %whole, i32 1, i32 2
  call void @use(i32 %chosen)
  ret void
}

declare i1 @weft.subgroup_is_whole()
declare void @use(i32)
