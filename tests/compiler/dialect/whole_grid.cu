// A cooperative launch, and a managed variable. Both need a device that has them, and `cpu` does.
// RUN: weft++ -I%inputs --weft-targets=cpu,cuda %s -o %t && %t
#include "cuda_checks.h"

#include <cooperative_groups.h>

__managed__ int total = 100;

__global__ void rotate(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int turn = 0; turn < 3; ++turn) {
    const int next = values[(grid.thread_rank() + 1) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = next;
    grid.sync();
  }
  atomicAdd(&total, 1);
}

int main() {
  cudaDeviceProp device;
  SUCCEEDS(cudaGetDeviceProperties(&device, 0));
  const int count = device.multiProcessorCount * 32;
  std::vector<int> values(count);
  values[3] = 1;
  DeviceArray<int> on_device(values);
  int* first = on_device;
  void* arguments[] = {&first};
  ++total;
  SUCCEEDS(cudaLaunchCooperativeKernel(rotate, count / 32, 32, arguments));
  std::swap(values[0], values[3]);
  EXPECT(on_device.read() == values && total == 101 + count);
  EXPECT(cudaLaunchCooperativeKernel(rotate, 1 << 20, 32, arguments) == cudaErrorCooperativeLaunchTooLarge);
}
