; Masks are combined in 32-bit lanes.
; RUN: weft-opt %s --passes=widen_masks | FileCheck %s

; CHECK: and <8 x i32>
; CHECK-NOT: and <8 x i1>

define void @weft_kernel(ptr %arguments) {
  %v = load <8 x i32>, ptr %arguments
  %a = icmp sgt <8 x i32> %v, zeroinitializer
  %b = icmp slt <8 x i32> %v, splat (i32 9)
  %both = and <8 x i1> %a, %b
  %chosen = select <8 x i1> %both, <8 x i32> %v, <8 x i32> zeroinitializer
  ret void
}
