// A program in HIP's spelling, whose host code still has the C library's clock.
// RUN: cp %s %t.hip && weft++ --weft-targets=cpu:optional,cuda %t.hip -o %t && %t
#include <hip/hip_runtime.h>

#include <ctime>

template <int First, int Second> __global__ void sum(int* to) { *to = First + Second; }

// Only cuda has code for this kernel.
__global__ void read_clock(clock_t* to) { *to = clock(); }

int main() {
  int *on_device, found = 0;
  hipMalloc(&on_device, sizeof found);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(sum<3, 4>), 1, 1, 0, 0, on_device);
  const hipError_t status = hipMemcpy(&found, on_device, sizeof found, hipMemcpyDeviceToHost);
  return status == hipSuccess && found == 7 && std::clock() > 0 ? 0 : 1;
}
