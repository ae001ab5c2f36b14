// One program uses streams and Weft's queues, and each one's memory.
// RUN: %cuda -std=c++20 %s -o %t && %on_each_device %t
#include "cuda_checks.h"

#include <weft/cuda_streams.hpp>
#include <weft/weft.hpp>

// The file's only variable is a template's.
template <class T> __constant__ T base;

__global__ void append(int* x, int digit) { *x = *x * base<int> + digit; }

struct Sources {
  const int* at[3];
};

__global__ void gather(int* out, Sources sources) { out[threadIdx.x] = *sources.at[threadIdx.x]; }

int main() {
  const int ten = 10;
  SUCCEEDS(cudaMemcpyToSymbol(base<int>, &ten, sizeof ten));
  const weft::queue q = weft::queue_of(nullptr);
  DeviceArray<int> x(1);
  append<<<1, 1>>>(x, 1);
  q.for_each(1, [x = x.data()](std::size_t) { *x = *x * 10 + 2; });
  EXPECT(x.read()[0] == 12);

  const weft::queue own(q.device());
  weft::buffer<int> y(own, std::vector{3});
  cudaStream_t stream = weft::stream_of(own);
  append<<<1, 1, 0, stream>>>(y.data(), 4);
  EXPECT(weft::queue_of(stream) == own && own.read(y)[0] == 34);
  SUCCEEDS(cudaMemcpy(x, y.data(), sizeof(int), cudaMemcpyDeviceToDevice));
  EXPECT(x.read()[0] == 34);
  SUCCEEDS(cudaStreamDestroy(stream));

  // An array of pointers may be only partly filled.
  DeviceArray<int> gathered(2);
  gather<<<1, 2>>>(gathered, {{x, y.data(), &ten}});
  EXPECT(gathered.read()[0] == 34 && gathered.read()[1] == 34);
}
