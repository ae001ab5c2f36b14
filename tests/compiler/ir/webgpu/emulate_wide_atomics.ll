; A 64-bit maximum reads under a lock among the constants, and writes only if it could advance the lock.
; RUN: weft-opt %s --passes=emulate_wide_atomics --profile=webgpu | FileCheck %s

; CHECK: @weft.object.constants
; CHECK-COUNT-3: load atomic i32
; CHECK: cmpxchg
; CHECK: br i1
; CHECK-COUNT-2: atomicrmw xchg
; CHECK: atomicrmw add
; CHECK: br i1
; CHECK-NOT: atomicrmw umax

define void @weft_kernel(ptr %arguments) {
  %p = getelementptr i8, ptr @a, i64 8
  %old = atomicrmw umax ptr %p, i64 5 monotonic
  ret void
}

@a = external global [0 x i8] #0
@b = external global [0 x i8] #1

attributes #0 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="0" }
attributes #1 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="8" }
