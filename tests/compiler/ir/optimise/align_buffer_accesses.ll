; Neighbouring loads get a version for an aligned buffer, in which each has the alignment of its offset.
; RUN: weft-opt %s --passes=find_resources,version_by_aliasing,align_buffer_accesses | FileCheck %s

; CHECK: ; version 1
; CHECK: load float, ptr %first, align 8
; CHECK: load float, ptr %second, align 4
; CHECK: !"aligned_resources"
; CHECK: ; version 2
; CHECK: load float, ptr %first, align 4

define void @weft_kernel(ptr %arguments) {
  %buffer = load ptr, ptr %arguments
  %slot = getelementptr i8, ptr %arguments, i64 8
  %i = load i64, ptr %slot
  %first = getelementptr [2 x float], ptr %buffer, i64 %i
  %second = getelementptr i8, ptr %first, i64 4
  %x = load float, ptr %first, align 4
  %y = load float, ptr %second, align 4
  ret void
}

!weft.KernelInfo = !{!0}
!0 = !{!"argument_bytes", i64 16}
