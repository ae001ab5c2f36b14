; A promise of constant memory becomes a mark on its loads.
; RUN: weft-opt %s --passes=forget_spaces | FileCheck %s

; CHECK: %x = load i32, ptr %p, align 4, !invariant.load

define void @weft_kernel(ptr %arguments) {
  %p = load ptr, ptr %arguments
  %constant = call ptr @weft.in_space(ptr %p, i32 3)
  %x = load i32, ptr %constant
  ret void
}

declare ptr @weft.in_space(ptr, i32)
