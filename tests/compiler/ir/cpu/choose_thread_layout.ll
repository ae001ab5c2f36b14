; A kernel with a shuffle has one subgroup in each vector.
; RUN: weft-opt %s --passes=choose_thread_layout | FileCheck %s

; CHECK: !{!"width", i64 16, !"by_rank", i64 1}

define void @weft_kernel(ptr %arguments) {
  %x = call i32 @weft.shuffle(i32 1, i32 0, i32 0)
  ret void
}

declare i32 @weft.shuffle(i32, i32, i32)

!weft.Variant = !{!0}
!0 = !{!"architecture", !"x86-64-v3"}
