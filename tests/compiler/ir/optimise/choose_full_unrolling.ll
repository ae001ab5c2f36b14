; A loop of eight iterations is unrolled fully.
; RUN: weft-opt %s --passes=choose_full_unrolling | FileCheck %s

; CHECK: !{!"llvm.loop.unroll.full"}

define void @weft_kernel(ptr %arguments) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare void @use(i32)
