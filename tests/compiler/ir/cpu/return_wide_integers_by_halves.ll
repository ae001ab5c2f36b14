; Each half of a 128-bit result takes a call.
; RUN: weft-opt %s --passes=return_wide_integers_by_halves | FileCheck %s

; CHECK: call i64 @twice(i64 %[[LOW:.*]], i64 %[[HIGH:.*]], i1 false)
; CHECK: call i64 @twice(i64 %[[LOW]], i64 %[[HIGH]], i1 true)
; CHECK: define internal i64 @twice(i64 %{{.*}}, i64 %{{.*}}, i1 %[[WHICH:.*]])
; CHECK: select i1 %[[WHICH]]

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
