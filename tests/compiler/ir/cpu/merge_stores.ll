; Two arms' stores to one address become one.
; RUN: weft-opt %s --passes=merge_stores | FileCheck %s

; CHECK-NOT: store
; CHECK: [[VALUE:%.+]] = phi i32
; CHECK: store i32 [[VALUE]]

define void @weft_kernel(ptr %arguments) {
  %edge = call i1 @flag()
  br i1 %edge, label %a, label %b
a:
  store i32 1, ptr %arguments
  br label %join
b:
  store i32 2, ptr %arguments
  br label %join
join:
  ret void
}

declare i1 @flag()
