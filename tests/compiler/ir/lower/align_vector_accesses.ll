; An unaligned vector access gets the alignment that follows from a note.
; RUN: weft-opt %s --passes=align_vector_accesses | FileCheck %s

; CHECK-NOT: call void @llvm.assume
; CHECK: ptr %element, align 4
; CHECK: ptr %odd, align 1

define void @weft_kernel(ptr %arguments) {
  %data = load ptr, ptr %arguments
  %index = load i64, ptr %data
  call void @llvm.assume(i1 true) "weft.alignment_note" ["align"(ptr %data, i64 8)]
  %element = getelementptr float, ptr %data, i64 %index
  %values = load <4 x float>, ptr %element, align 1
  %odd = getelementptr i8, ptr %data, i64 %index
  store <4 x float> %values, ptr %odd, align 1
  ret void
}
