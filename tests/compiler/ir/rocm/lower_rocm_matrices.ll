; A product of halves on CDNA is one MFMA instruction.
; RUN: weft-opt %s --passes=lower_rocm_matrices | FileCheck %s

; CHECK: call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(
; CHECK: extractelement <4 x i32> {{.*}}, i32 3

define void @weft_kernel(ptr %arguments) {
  call void (i32, i32, ...) @weft.multiply_matrices(i32 2, i32 0,
      i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
      i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
      i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)
  %word = call i32 @weft.matrix_word(i32 3)
  ret void
}

declare void @weft.multiply_matrices(i32, i32, ...)
declare i32 @weft.matrix_word(i32)
