; Heap functions call the device library, with the heap as an implicit argument. Only nothrow new may return null.
; RUN: weft-opt %s --passes=lower_heap | FileCheck %s

; CHECK: call void @call_weft_heap_start(
; CHECK: [[BLOCK:%.*]] = call ptr @call_weft_heap_allocate(ptr {{.*}}, i64 24, i64 16)
; CHECK: icmp eq ptr [[BLOCK]], null
; CHECK: call void @weft.fail(
; CHECK: call ptr @call_weft_heap_allocate(ptr {{.*}}, i64 8, i64 64)
; CHECK-NOT: @weft.fail
; CHECK: call i32 @call_weft_heap_find(
; CHECK: call void @call_weft_heap_free(
; CHECK: call i32 @call_weft_heap_stack_fits(ptr {{.*}}, i64 8192)
; CHECK: call ptr @call_weft_heap_allocate(ptr {{.*}}, i64 4096, i64 16)
; CHECK: call ptr @_ZnwmR5Arena(
; CHECK: !"argument_bytes", i64 24, {{.*}}!"implicit_arguments"

define void @weft_kernel(ptr %arguments) {
  %block = call ptr @malloc(i64 24)
  %maybe = call ptr @_ZnamSt11align_val_tRKSt9nothrow_t(i64 8, i64 64, ptr null)
  call void @_ZdlPvm(ptr %block, i64 24)
  %stack = call ptr @weft.allocate_stack(i64 4096, i64 8192)
  %placed = call ptr @_ZnwmR5Arena(i64 4, ptr %maybe)
  ret void
}

declare ptr @malloc(i64)
declare ptr @_ZnamSt11align_val_tRKSt9nothrow_t(i64, i64, ptr)
declare void @_ZdlPvm(ptr, i64)
declare ptr @weft.allocate_stack(i64, i64)
declare ptr @_ZnwmR5Arena(i64, ptr)

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 8}
