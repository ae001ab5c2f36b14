; An aligned copy of 16 bytes is one vector.
; RUN: weft-opt %s --passes=expand_small_copies | FileCheck %s

; CHECK: load <4 x i32>
; CHECK: store <4 x i32>
; CHECK-NOT: call void @llvm.memcpy

define void @weft_kernel(ptr %arguments) {
  %to = load ptr, ptr %arguments
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %arguments, i64 16, i1 false)
  ret void
}
