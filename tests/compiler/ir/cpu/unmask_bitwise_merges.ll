; A fence keeps the merge apart from the choice.
; RUN: weft-opt %s --passes=unmask_bitwise_merges | FileCheck %s

; CHECK: @llvm.arithmetic.fence.v16f32
; CHECK: %chosen = select

define void @weft_kernel(ptr %arguments) {
  %v = load <16 x i32>, ptr %arguments
  %mask = icmp sgt <16 x i32> %v, zeroinitializer
  %merged = or <16 x i32> %v, splat (i32 255)
  %chosen = select <16 x i1> %mask, <16 x i32> %merged, <16 x i32> %v
  ret void
}
