; Only the word that is used stays.
; RUN: weft-opt %s --passes=drop_unused_matrix_words | FileCheck %s

; CHECK-NOT: %unused
; CHECK: %used = call

define void @weft_kernel(ptr %arguments) {
  %unused = call i32 @weft.matrix_word(i32 0)
  %used = call i32 @weft.matrix_word(i32 1)
  call void @use(i32 %used)
  ret void
}

declare i32 @weft.matrix_word(i32)
declare void @use(i32)
