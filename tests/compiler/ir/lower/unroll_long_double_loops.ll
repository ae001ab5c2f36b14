; A loop that computes in long double is marked for unrolling.
; RUN: weft-opt %s --passes=unroll_long_double_loops | FileCheck %s

; CHECK: !"llvm.loop.unroll.full"

define void @weft_kernel(ptr %arguments) {
entry:
  br label %loop
loop:
  %x = phi x86_fp80 [ 0xK00000000000000000000, %entry ], [ %y, %loop ]
  %y = fadd x86_fp80 %x, %x
  %more = call i1 @flag()
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare i1 @flag()
