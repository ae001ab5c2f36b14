; Each arm gets its own store and return.
; RUN: weft-opt %s --passes=split_returns | FileCheck %s

; CHECK: store i32 1
; CHECK-NEXT: ret void
; CHECK: store i32 2
; CHECK-NEXT: ret void

define void @weft_kernel(ptr %arguments) {
  %edge = call i1 @flag()
  br i1 %edge, label %a, label %b
a:
  br label %join
b:
  br label %join
join:
  %v = phi i32 [ 1, %a ], [ 2, %b ]
  store i32 %v, ptr %arguments
  ret void
}

declare i1 @flag()
