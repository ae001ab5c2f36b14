; A warpgroup's instruction needs sm_90a. A register that is named like one does not count.
; RUN: weft-opt %s --passes=classify_inline_ptx | FileCheck %s

; CHECK: !{!"is_present", i64 1, !"needs_exact_chip", i64 1, !"has_collectives", i64 1, !"has_own_barriers", i64 1}

define void @weft_kernel(ptr %arguments) {
  call void asm sideeffect "wgmma.fence.sync.aligned;", ""() "weft.assembly"="2"
  call void asm sideeffect "mov.b32 my_tensor, 0;", ""() "weft.assembly"="2"
  ret void
}
