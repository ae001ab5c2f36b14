; A heap function gets a body that calls the runtime.
; RUN: weft-opt %s --passes=define_heap_functions | FileCheck %s

; CHECK: call ptr @weft_calloc(i64 3, i64 4)
; CHECK: define internal ptr @weft_calloc(
; CHECK: call ptr @weft_check_heap_allocate(
; CHECK: call void @weft.fail(
; CHECK: call void @llvm.memset

define void @weft_kernel(ptr %arguments) {
  %block = call ptr @calloc(i64 3, i64 4)
  ret void
}

declare ptr @calloc(i64, i64)
