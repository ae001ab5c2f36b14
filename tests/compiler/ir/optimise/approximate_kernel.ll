; Only operations on float become approximate, and a power becomes an exponential.
; RUN: weft-opt %s --passes=approximate_kernel | FileCheck %s

; CHECK-NOT: call void @weft.approximate_kernel
; CHECK: fdiv arcp afn float
; CHECK: fdiv double
; CHECK: afn float @llvm.log2.f32(float %x)
; CHECK: afn float @llvm.exp2.f32(

define void @weft_kernel(ptr %arguments) {
  call void @weft.approximate_kernel()
  %x = load float, ptr %arguments
  %y = load double, ptr %arguments
  %narrow = fdiv float 1.0, %x
  %wide = fdiv double 1.0, %y
  %power = call float @llvm.pow.f32(float %x, float %narrow)
  ret void
}

declare void @weft.approximate_kernel()
