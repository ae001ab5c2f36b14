// The driver fuses the products of `half`, which it could not if they had a rounding mode.
// RUN: weft++ --weft-targets=sm_70 -c %s -o %t.o && weft dump %t.o | FileCheck %s --implicit-check-not=mul.rn.f16
#include <cuda_fp16.h>

// CHECK: mul.f16
__global__ void chain(half* values, int turns) {
  for (int turn = 0; turn < turns; ++turn) values[0] = values[0] * values[1] + values[2];
}
