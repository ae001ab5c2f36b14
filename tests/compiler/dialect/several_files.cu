// Device code across files, each with its own view of __CUDA_ARCH__, built with nvcc's options.
// RUN: rm -rf %t && mkdir "%t" && cd "%t" && cp %s "other ä.cu" && cp %s host.cpp
// RUN: %cuda -std=c++14 -gencode arch=compute_80,code=sm_80 -Xcompiler -Wall,-Wextra,-Werror -dc -DOTHER "other ä.cu" -o other.o
// RUN: weft++ -arch=sm_80 -dlink other.o -o link.o
// RUN: %cuda -arch sm_86 -rdc=true --use_fast_math -lineinfo %s host.cpp other.o link.o -lcudart -o program
// RUN: %on_each_device ./program
#include "cuda_checks.h"

__host__ __device__ int architecture_of_other();
__global__ void add_offset(int* x);
extern __device__ int offset;
int read_first(const int* x);

#if defined(OTHER)

__device__ int offset = 5;

__host__ __device__ int architecture_of_other() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#else
  return -1;
#endif
}

__global__ void add_offset(int* x) { *x += offset; }

#elif !defined(__CUDACC__)

int read_first(const int* x) {
  int value = 0;
  SUCCEEDS(cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

#else

struct Side {
  __host__ __device__ virtual int number() const {
#if __CUDA_ARCH__ >= 860
    __shared__ int only_here;
    return only_here = 10000;
#else
    return 0;
#endif
  }
};

__global__ void compute(int* x) {
#ifdef __CUDA_ARCH__
  *x = Side().number() + architecture_of_other();
  offset *= 2;
#endif
}

int main() {
  DeviceArray<int> x(1);
  compute<<<1, 1>>>(x);
  add_offset<<<1, 1>>>(x);
  EXPECT(read_first(x) == 10810 && architecture_of_other() == -1 && Side().number() == 0);
}

#endif
