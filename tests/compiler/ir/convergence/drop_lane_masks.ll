; Lanes may miss a masked collective, unless its mask names all of them.
; RUN: weft-opt %s --passes=drop_lane_masks | FileCheck %s

; CHECK: call i64 @weft.ballot(i1 true){{$}}
; CHECK: call i64 @weft.ballot(i1 false) [[PARTIAL:#[0-9]+]]
; CHECK: attributes [[PARTIAL]] = { "weft.partial" }

define void @weft_kernel(ptr %arguments) {
  %all = call i64 @weft.masked_ballot(i1 true, i64 4294967295)
  %some = call i64 @weft.masked_ballot(i1 false, i64 65535)
  ret void
}

declare i64 @weft.masked_ballot(i1, i64)

!weft.KernelInfo = !{!0}
!0 = !{!"fixed_subgroup_size", i64 32}
