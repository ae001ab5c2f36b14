; The driver keeps a division by a constant, and one of 64 bits whose operands are large.
; RUN: weft-opt %s --passes=expand_integer_divisions | FileCheck %s

; CHECK: call i32 @integer_srem(i32 7, i32 %x)
; CHECK: sdiv i32 %x, 7
; CHECK-DAG: call i32 @integer_udiv(
; CHECK-DAG: udiv i64

define void @weft_kernel(ptr %arguments) {
  %x = load i32, ptr %arguments
  %y = load i64, ptr %arguments
  %by_unknown = srem i32 7, %x
  %by_constant = sdiv i32 %x, 7
  %wide = udiv i64 %y, %y
  store i64 %wide, ptr %arguments
  ret void
}
