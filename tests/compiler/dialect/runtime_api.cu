// The order of streams, and the API's copies, events, graphs and errors.
// RUN: %cuda %s -o %t && %on_each_device %t
#include "cuda_checks.h"

#include <cassert>
#include <numeric>

/// Takes long enough that work which fails to wait for it overtakes it.
__global__ void slow_step(unsigned* x, unsigned digit) {
  unsigned noise = *x;
  for (int i = 0; i < 20000; ++i) noise = noise * noise + 1;
  *x = *x * 10 + digit + (noise == 3);
}

__global__ void insist(int* x) { assert(*x == 1); }

void check_default_stream() {
  DeviceArray<unsigned> x(1);
  cudaStream_t first, second;
  SUCCEEDS(cudaStreamCreate(&first));
  SUCCEEDS(cudaStreamCreate(&second));
  slow_step<<<1, 1, 0, first>>>(x, 1);
  slow_step<<<1, 1>>>(x, 2);
  slow_step<<<1, 1, 0, second>>>(x, 3);
  cudaEvent_t start, stop;
  SUCCEEDS(cudaEventCreate(&start));
  SUCCEEDS(cudaEventCreate(&stop));
  SUCCEEDS(cudaEventRecord(start, second));
  SUCCEEDS(cudaStreamWaitEvent(first, start));
  slow_step<<<1, 1, 0, first>>>(x, 4);
  SUCCEEDS(cudaEventRecord(stop, first));
  SUCCEEDS(cudaStreamDestroy(first));
  EXPECT(x.read()[0] == 1234);
  float milliseconds = -1;
  SUCCEEDS(cudaEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds >= 0);
  while (cudaStreamQuery(second) == cudaErrorNotReady) {
  }
  SUCCEEDS(cudaStreamDestroy(second));
  SUCCEEDS(cudaGetLastError());
}

void check_graphs() {
  DeviceArray<unsigned> x(1);
  unsigned* pinned;
  SUCCEEDS(cudaMallocHost(&pinned, sizeof *pinned));
  cudaStream_t origin, branch;
  cudaEvent_t passed;
  SUCCEEDS(cudaStreamCreate(&origin));
  SUCCEEDS(cudaStreamCreate(&branch));
  SUCCEEDS(cudaEventCreateWithFlags(&passed, cudaEventDisableTiming));
  SUCCEEDS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  SUCCEEDS(cudaMemcpyAsync(x, pinned, sizeof *pinned, cudaMemcpyHostToDevice, origin));
  SUCCEEDS(cudaEventRecord(passed, origin));
  SUCCEEDS(cudaStreamWaitEvent(branch, passed));
  slow_step<<<1, 1, 0, branch>>>(x, 2);
  SUCCEEDS(cudaEventRecord(passed, branch));
  SUCCEEDS(cudaStreamWaitEvent(origin, passed));
  SUCCEEDS(cudaMemcpyAsync(pinned, x, sizeof *pinned, cudaMemcpyDeviceToHost, origin));
  SUCCEEDS(cudaLaunchHostFunc(origin, [](void* value) { ++*static_cast<unsigned*>(value); }, pinned));
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  SUCCEEDS(cudaStreamEndCapture(origin, &graph));
  SUCCEEDS(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  SUCCEEDS(cudaGraphDestroy(graph));
  *pinned = 1;
  SUCCEEDS(cudaGraphLaunch(executable, branch));
  SUCCEEDS(cudaGraphLaunch(executable, origin));
  SUCCEEDS(cudaStreamSynchronize(origin));
  EXPECT(*pinned == 133);
  SUCCEEDS(cudaGraphExecDestroy(executable));
  SUCCEEDS(cudaFreeHost(pinned));
}

void check_copies() {
  std::vector<char> image(15), back(15);
  std::iota(image.begin(), image.end(), 1);
  char* rows;
  std::size_t pitch;
  SUCCEEDS(cudaMallocPitch(&rows, &pitch, 5, 3));
  SUCCEEDS(cudaMemcpy2D(rows, pitch, image.data(), 5, 5, 3, cudaMemcpyHostToDevice));
  SUCCEEDS(cudaMemset2D(rows + pitch + 1, pitch, 0, 3, 2));
  SUCCEEDS(cudaMemcpy2D(back.data(), 5, rows, pitch, 5, 3, cudaMemcpyDefault));
  EXPECT(back == std::vector<char>{1, 2, 3, 4, 5, 6, 0, 0, 0, 10, 11, 0, 0, 0, 15});
  SUCCEEDS(cudaMemcpy(back.data(), image.data(), 15, cudaMemcpyHostToHost));
  EXPECT(back == image);
  EXPECT(cudaFree(rows + 1) == cudaErrorInvalidValue);
  SUCCEEDS(cudaFree(rows));
  EXPECT(cudaMalloc(&rows, std::size_t{1} << 60) == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);

  int has_managed_memory = 0;
  SUCCEEDS(cudaDeviceGetAttribute(&has_managed_memory, cudaDevAttrManagedMemory, 0));
  unsigned* managed;
  EXPECT(cudaMallocManaged(&managed, sizeof *managed) == (has_managed_memory ? cudaSuccess : cudaErrorNotSupported));
  if (cudaGetLastError() != cudaSuccess) return;
  *managed = 4;
  slow_step<<<1, 1>>>(managed, 2);
  SUCCEEDS(cudaDeviceSynchronize());
  EXPECT(*managed == 42);
  SUCCEEDS(cudaFree(managed));
}

void check_failures() {
  EXPECT(cudaSetDevice(99) == cudaErrorInvalidDevice);
  SUCCEEDS((cudaGetLastError(), cudaGetLastError()));
  DeviceArray<int> x(1);
  insist<<<1, 1>>>(x);
  EXPECT(cudaDeviceSynchronize() == cudaErrorAssert);
  EXPECT(cudaMemset(x, 0, 1) == cudaErrorAssert);
}

int main() {
  check_default_stream();
  check_graphs();
  check_copies();
  check_failures();
}
