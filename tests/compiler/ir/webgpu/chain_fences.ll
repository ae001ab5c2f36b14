; The flag's address comes to depend on the result of the store before the fence.
; RUN: weft-opt %s --passes=chain_fences --profile=webgpu | FileCheck %s

; CHECK: [[OLD:%.*]] = atomicrmw xchg ptr @a, i32 1
; CHECK: [[ALL:%.*]] = or i32 {{.*}}, [[OLD]]
; CHECK: [[ZERO:%.*]] = and i32 [[ALL]]
; CHECK-NOT: fence
; CHECK: shl i32 [[ZERO]], 4
; CHECK: store atomic i32 2

define void @weft_kernel(ptr %arguments) {
  store volatile i32 1, ptr @a
  fence release
  store atomic i32 2, ptr @b monotonic, align 4
  ret void
}

@a = external global [0 x i8] #0
@b = external global [0 x i8] #1

attributes #0 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="0" }
attributes #1 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="8" }
