; A conversion to 64 bits is two to 32.
; RUN: weft-opt %s --passes=split_long_conversions | FileCheck %s

; CHECK-COUNT-2: fptoui float {{.*}} to i32
; CHECK-NOT: fptoui

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %whole = fptoui float %x to i64
  ret void
}
