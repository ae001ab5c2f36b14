; A quotient takes 32 bits if it can, a power of two needs no division, and a conversion is from 32 bits.
; RUN: weft-opt %s --passes=expand_long_operations --profile=webgpu | FileCheck %s

; CHECK: udiv i32
; CHECK: call i64 @weft_long_sdiv
; CHECK: ashr i64 {{.*}}, 3
; CHECK: uitofp i32
; CHECK: ret void

define void @weft_kernel(ptr %arguments) {
  %x = load i64, ptr %arguments
  %quotient = sdiv i64 %x, 1000
  %eighth = sdiv i64 %x, 8
  %real = sitofp i64 %x to float
  ret void
}
