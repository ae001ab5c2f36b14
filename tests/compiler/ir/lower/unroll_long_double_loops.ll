; A loop whose long doubles would fold is marked for unrolling, and one that calls their functions against it.
; RUN: weft-opt %s --passes=unroll_long_double_loops | FileCheck %s

; CHECK: !"llvm.loop.unroll.full"
; CHECK: !"llvm.loop.unroll.disable"

define void @weft_kernel(ptr %arguments) {
entry:
  br label %loop
loop:
  %x = phi x86_fp80 [ 0xK00000000000000000000, %entry ], [ %y, %loop ]
  %y = fadd x86_fp80 %x, %x
  %more = call i1 @flag()
  br i1 %more, label %loop, label %calling
calling:
  %argument = load x86_fp80, ptr %arguments
  %power = call x86_fp80 @expl(x86_fp80 %argument)
  %again = call i1 @flag()
  br i1 %again, label %calling, label %end
end:
  ret void
}

declare i1 @flag()
declare x86_fp80 @expl(x86_fp80)
