; Counting trailing zeros becomes counting bits.
; RUN: weft-opt %s --passes=expand_intrinsics | FileCheck %s

; CHECK: call i32 @llvm.ctpop.i32
; CHECK-NOT: call i32 @llvm.cttz

define void @weft_kernel(ptr %arguments) {
  %x = load i32, ptr %arguments
  %zeros = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret void
}
