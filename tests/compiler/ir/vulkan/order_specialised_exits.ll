; A test for equality with the group's size becomes an order.
; RUN: weft-opt %s --passes=order_specialised_exits | FileCheck %s

; CHECK: icmp uge i32 %next, %n

define void @weft_kernel(ptr %arguments) {
entry:
  %n = call i32 @weft.group_size(i32 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}

declare i32 @weft.group_size(i32)
