; A double that is only moved is an integer.
; RUN: weft-opt %s --passes=keep_doubles_as_bits | FileCheck %s

; CHECK: load i64
; CHECK: xor i64 {{.*}}, -9223372036854775808
; CHECK: store i64

define void @weft_kernel(ptr %arguments) {
  %x = load double, ptr %arguments
  %y = fneg double %x
  store double %y, ptr %arguments
  ret void
}
