; A shift of 48 bits passes through a zero that the back end cannot see.
; RUN: weft-opt %s --passes=hide_odd_shifts | FileCheck %s

; CHECK: call i32 asm "", "=r,0"(i32 0)
; CHECK: xor i48 %high,

target triple = "x86_64-unknown-linux-gnu"

define void @weft_kernel(ptr %arguments) {
  %x = load i48, ptr %arguments
  %high = lshr i48 %x, 32
  ret void
}
