; A 16-bit argument travels in 32 bits.
; RUN: weft-opt %s --passes=widen_odd_parameters | FileCheck %s

; CHECK: %[[WIDE:.*]] = zext i16 %x to i32
; CHECK: call void @keep(i32 %[[WIDE]], ptr %arguments)
; CHECK: define internal void @keep(i32 %[[GIVEN:.*]], ptr
; CHECK: trunc i32 %[[GIVEN]] to i16

define void @weft_kernel(ptr %arguments) {
  %x = load i16, ptr %arguments
  call void @keep(i16 %x, ptr %arguments)
  ret void
}

define internal void @keep(i16 %x, ptr %place) {
  store i16 %x, ptr %place
  ret void
}
