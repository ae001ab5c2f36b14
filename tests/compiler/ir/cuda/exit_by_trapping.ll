; A failed thread traps.
; RUN: weft-opt %s --passes=exit_by_trapping | FileCheck %s

; CHECK: call void @llvm.trap()

define void @weft_kernel(ptr %arguments) {
  call void @weft.thread_exit()
  ret void
}

declare void @weft.thread_exit()
