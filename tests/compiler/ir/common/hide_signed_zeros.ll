; An added +0 is one that no driver can see.
; RUN: weft-opt %s --passes=hide_signed_zeros | FileCheck %s

; CHECK: [[ZERO:%.+]] = call i32 @weft.opaque_zero()
; CHECK: [[REAL:%.+]] = uitofp i32 [[ZERO]] to float
; CHECK: %y = fadd float %x, [[REAL]]

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = fadd float %x, 0.0
  ret void
}
