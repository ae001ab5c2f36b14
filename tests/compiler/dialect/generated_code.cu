// What nvcc's options and CUDA's intrinsics become on a card.
// RUN: weft++ --weft-targets=cuda -arch=sm_90 -c %s -o %t.o && weft dump %t.o | FileCheck %s
// RUN: weft++ --weft-targets=cuda -arch=sm_90 --use_fast_math -c %s -o %t.o && weft dump %t.o | FileCheck %s --check-prefix=FAST
#include <cuda_fp16.h>

// CHECK: .target sm_90
// CHECK-DAG: div.rn.f32
// CHECK-DAG: rsqrt.approx
// CHECK-DAG: fma.rn.f16x2
// CHECK-DAG: add.rz.f32
// FAST-NOT: div.rn
// FAST: sin.approx
// FAST-NOT: div.rn
__global__ void compute(float* x, half2* pairs) {
  x[0] = __fadd_rz(x[0] / x[1], rsqrtf(sinf(x[2])));
  pairs[0] = __hfma2(pairs[0], pairs[0], pairs[0]);
}
