; Two sums of neighbouring halves become one.
; RUN: weft-opt %s --passes=version_by_cuda_chip,adopt_machine,pair_halves | FileCheck %s

; CHECK: fadd <2 x half>

define void @weft_kernel(ptr %arguments) {
  %pair = load ptr, ptr %arguments
  %next = getelementptr half, ptr %pair, i64 1
  %x = load half, ptr %pair, align 4
  %y = load half, ptr %next
  %twice_x = fadd half %x, %x
  %twice_y = fadd half %y, %y
  store half %twice_x, ptr %pair, align 4
  store half %twice_y, ptr %next
  ret void
}

!weft.Variant = !{!0}
!0 = !{!"min_version", i64 700}
