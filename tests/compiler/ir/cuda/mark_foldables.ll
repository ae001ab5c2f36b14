; Each use of a foldable goes through a move that names it.
; RUN: weft-opt %s --passes=find_foldables,mark_foldables | FileCheck %s

; CHECK: [[SIZE:%.+]] = call i32 asm "mov.b32 $0, /*foldable 0*/ $1;", "=r,r"(i32 %size)
; CHECK: urem i32 %thread, [[SIZE]]

define void @weft_kernel(ptr %arguments) {
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rest = urem i32 %thread, %size
  ret void
}
