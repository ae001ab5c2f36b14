; Without double, arithmetic is a call, and a change of sign or a comparison of a float needs none.
; RUN: weft-opt %s --passes=soften_doubles --profile=metal | FileCheck %s --implicit-check-not=double
; RUN: weft-opt %s --passes=soften_doubles --profile=vulkan | FileCheck %s --check-prefix=NATIVE

; CHECK-LABEL: define void @weft_kernel
; CHECK: %[[X:.*]] = load volatile i64
; CHECK: %[[Y:.*]] = call {{.*}}multiply{{.*}} %[[X]], i64 {{.*}}4591870180066957722)
; CHECK: xor i64 %[[Y]], -9223372036854775808
; The nearest float to 0.1 is above it, and the one to 0.7 is below it.
; CHECK: fcmp ogt float %single, 0x3FB9999980000000
; CHECK: fcmp olt float %single, 0x3FE6666680000000
; CHECK: fmul fast float %single, 0x3FB99999A0000000
; CHECK: ret void
; CHECK: "has_{{double}}"

; NATIVE: fmul double

define void @weft_kernel(ptr %arguments) {
  %x = load volatile double, ptr %arguments
  %y = fmul double %x, 0.1
  %z = fneg double %y
  store volatile double %z, ptr %arguments
  %single = load volatile float, ptr %arguments
  %wide = fpext float %single to double
  %above = fcmp ogt double %wide, 0.1
  store volatile i1 %above, ptr %arguments
  %below = fcmp olt double %wide, 0.7
  store volatile i1 %below, ptr %arguments
  %fast = fmul fast double %wide, 0.1
  %narrow = fptrunc double %fast to float
  store volatile float %narrow, ptr %arguments
  ret void
}
