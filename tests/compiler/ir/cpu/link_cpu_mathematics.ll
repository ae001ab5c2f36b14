; Baseline x86-64 has a vector sine for float, and calls the host's for double.
; RUN: weft-opt %s --passes=link_cpu_mathematics | FileCheck %s

; CHECK-NOT: @sinf(
; CHECK: call double @sin(

declare float @sinf(float)
declare double @sin(double)

define void @weft_kernel(ptr %arguments) {
  %x = load float, ptr %arguments
  %y = call float @sinf(float %x)
  %wide = fpext float %y to double
  %z = call double @sin(double %wide)
  store double %z, ptr %arguments
  ret void
}

!weft.Variant = !{!0}
!weft.ThreadLayout = !{!1}
!0 = !{!"architecture", !"x86-64"}
!1 = !{!"width", i64 4}
