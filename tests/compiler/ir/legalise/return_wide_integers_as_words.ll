; A 128-bit argument becomes two, and a result a vector.
; RUN: weft-opt %s --passes=return_wide_integers_as_words | FileCheck %s

; CHECK: call <4 x i32> @twice(i64 %{{.*}}, i64 %{{.*}})
; CHECK-COUNT-4: extractelement
; CHECK: define internal <4 x i32> @twice(i64 %{{.*}}, i64 %{{.*}})
; CHECK-COUNT-4: insertelement

define void @weft_kernel(ptr %arguments) {
  %x = load i128, ptr %arguments
  %y = call i128 @twice(i128 %x)
  store i128 %y, ptr %arguments
  ret void
}

define internal i128 @twice(i128 %x) {
  %y = add i128 %x, %x
  ret i128 %y
}
