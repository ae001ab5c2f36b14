; The hint and the unused ballot go.
; RUN: weft-opt %s --passes=drop_uniformity_hints | FileCheck %s

; CHECK: define void @weft_kernel
; CHECK-NEXT: call void @use(i32 5)

define void @weft_kernel(ptr %arguments) {
  %same = call i32 @weft.subgroup_uniform(i32 5)
  %votes = call i64 @weft.ballot(i1 true)
  call void @use(i32 %same)
  ret void
}

declare i32 @weft.subgroup_uniform(i32)
declare i64 @weft.ballot(i1)
declare void @use(i32)
