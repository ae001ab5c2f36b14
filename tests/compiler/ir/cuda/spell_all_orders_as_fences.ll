; Pascal has no acquiring load.
; RUN: weft-opt %s --passes=spell_all_orders_as_fences | FileCheck %s

; CHECK: load atomic i32, ptr %arguments monotonic
; CHECK-NEXT: fence acquire

define void @weft_kernel(ptr %arguments) {
  %x = load atomic i32, ptr %arguments acquire, align 4
  ret void
}
