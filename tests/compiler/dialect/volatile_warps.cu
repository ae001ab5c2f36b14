// A reduction from before Volta, whose last warp has no barriers. It works on cards, and `check` reports its race.
// RUN: %cuda %s -o %t
// RUN: for device in cpu vulkan opencl; do env WEFT_DEVICE=$device %t || exit 1; done
// RUN: not env WEFT_DEVICE=check %t 2>&1 | FileCheck %s
// CHECK: race
#include "cuda_checks.h"

__device__ void finish(volatile int* sums, unsigned own) {
  for (unsigned distance = 32; distance != 0; distance /= 2) sums[own] += sums[own + distance];
}

__global__ void total(int* failed, int /*zero*/) {
  __shared__ int sums[64];
  sums[threadIdx.x] = threadIdx.x * threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) finish(sums, threadIdx.x);
  if (threadIdx.x == 0) HOLDS(sums[0] == 85344);
}

int main() { run_checks(total, 3, 64); }
