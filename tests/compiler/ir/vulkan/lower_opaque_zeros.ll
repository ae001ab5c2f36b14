; The zero is the lesser of 0 and the number of groups.
; RUN: weft-opt %s --passes=lower_opaque_zeros | FileCheck %s

; CHECK: [[COUNT:%.+]] = load i32
; CHECK: @llvm.smin.i32(i32 [[COUNT]], i32 0)

define void @weft_kernel(ptr %arguments) {
  %zero = call i32 @weft.opaque_zero()
  ret void
}

declare i32 @weft.opaque_zero()
