; A loop of unknown length is unrolled four times.
; RUN: weft-opt %s --passes=choose_unrolling | FileCheck %s

; CHECK: !{!"llvm.loop.unroll.count", i32 4}

define void @weft_kernel(ptr %arguments) {
entry:
  %n = load i32, ptr %arguments
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare void @use(i32)
