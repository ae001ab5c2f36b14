; A signed minimum in shared memory becomes a loop. One in a buffer is left to the buffer's functions.
; RUN: weft-opt %s --passes=emulate_signed_extremes --profile=webgpu | FileCheck %s

; CHECK: cmpxchg ptr addrspace(3)
; CHECK: atomicrmw min ptr %q

define void @weft_kernel(ptr %arguments) {
  %p = getelementptr i8, ptr addrspace(3) @shared, i32 4
  %x = atomicrmw min ptr addrspace(3) %p, i32 -5 monotonic
  %q = getelementptr i8, ptr @a, i64 4
  %y = atomicrmw min ptr %q, i32 -5 monotonic
  ret void
}

@shared = internal addrspace(3) global [64 x i32] undef

@a = external global [0 x i8] #0
@b = external global [0 x i8] #1

attributes #0 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="0" }
attributes #1 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="8" }
