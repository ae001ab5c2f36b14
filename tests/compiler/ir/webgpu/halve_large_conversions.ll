; Only a word that may have its top bit set is halved first.
; RUN: weft-opt %s --passes=halve_large_conversions | FileCheck %s

; CHECK: [[TOP:%.*]] = lshr i32 %word, 31
; CHECK: sitofp
; CHECK: shl i32 [[TOP]], 23
; CHECK: uitofp i32 %byte

define void @weft_kernel(ptr %arguments) {
  %word = load i32, ptr %arguments
  %large = uitofp i32 %word to float
  %byte = and i32 %word, 255
  %small = uitofp i32 %byte to float
  ret void
}
