; A counter below a 32-bit bound has no high half.
; RUN: weft-opt %s --passes=narrow_long_integers --profile=webgpu | FileCheck %s

; CHECK: %i = phi i64
; CHECK-NEXT: [[LOW:%.*]] = trunc i64 %i to i32
; CHECK-NEXT: [[I:%.*]] = zext i32 [[LOW]] to i64
; CHECK: store i64 [[I]]

define void @weft_kernel(ptr %arguments) {
start:
  %count = load i32, ptr %arguments
  %end = zext i32 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  store i64 %i, ptr %arguments
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
