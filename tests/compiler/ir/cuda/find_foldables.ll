; A divisor is worth folding, and a mere term is not.
; RUN: weft-opt %s --passes=find_foldables | FileCheck %s

; CHECK: !"foldables", ![[LIST:[0-9]+]]
; CHECK: ![[LIST]] = !{![[DIVISOR:[0-9]+]]}
; CHECK: ![[DIVISOR]] = !{{.*}}!"offset", i64 4

define void @weft_kernel(ptr %arguments) {
  %term = load i32, ptr %arguments
  %slot = getelementptr i8, ptr %arguments, i64 4
  %divisor = load i32, ptr %slot
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %sum = add i32 %thread, %term
  %quotient = udiv i32 %sum, %divisor
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 8, !"given_bytes", i64 8}
