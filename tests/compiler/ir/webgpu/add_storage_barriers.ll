; The first barrier separates a read and a write of two buffers, the second two accesses to one, and the last nothing.
; RUN: weft-opt %s --passes=add_storage_barriers --profile=webgpu | FileCheck %s

; CHECK: load i32
; CHECK-NEXT: @weft.native.barrier_for_aliases
; CHECK: store i32
; CHECK-NEXT: @weft.native.storageBarrier
; CHECK: load i32
; CHECK-NEXT: @weft.barrier

define void @weft_kernel(ptr %arguments) {
  %x = load i32, ptr @a
  call void @weft.barrier()
  store i32 %x, ptr @b
  call void @weft.barrier()
  %y = load i32, ptr @b
  call void @weft.barrier()
  ret void
}

declare void @weft.barrier()

@a = external global [0 x i8] #0
@b = external global [0 x i8] #1

attributes #0 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="0" }
attributes #1 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="8" }
