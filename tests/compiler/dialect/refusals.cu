// What is not supported is an error that names it.
// RUN: not weft++ -c -DADDRESS %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: not weft++ -c -DVIEW %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=VIEW
// RUN: not weft++ -ptx %s 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: rm -rf %t && mkdir -p %t/cuda/crt && touch %t/cuda/crt/host_config.h %t/cuda/cudnn.h %t/cuda/cuda_runtime.h
// RUN: not weft++ -c -I%t/cuda -DTOOLKIT %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=TOOLKIT
// RUN: weft++ -g -I%t/cuda --weft-targets=cpu,check,cuda %s -o %t/program
// RUN: env WEFT_DEVICE=check %t/program 2>&1 | FileCheck %s --check-prefixes=RUN-TIME,CHECK-DEVICE
// RUN: env WEFT_DEVICE=cpu %t/program 2>&1 | FileCheck %s --check-prefixes=RUN-TIME,CPU
#include <cuda_runtime.h>

#if defined(ADDRESS)
__device__ int value;
// ADDRESS: the variable 'pointer' starts with an address
__device__ int* pointer = &value;
#elif defined(VIEW) && defined(__CUDA_ARCH__)
// VIEW: only on the device
// VIEW: does not compile with __CUDA_ARCH__ defined as 750
#error only on the device
#elif defined(TOOLKIT)
// TOOLKIT: <cudnn.h> is a part of CUDA that Weft does not have
#include <cudnn.h>
#endif
// OPTION: nvcc's option '-ptx' is not supported

__global__ void where(unsigned* x) { asm("mov.u32 %0, %%smid;" : "=r"(*x)); }

__global__ void miss_a_shuffle(unsigned* x) {
  if (threadIdx.x < 16) x[threadIdx.x] = __shfl_sync(0xffffffff, threadIdx.x, 20);
  __syncthreads();
}

int main() {
  unsigned* x;
  cudaMalloc(&x, 64);
  // RUN-TIME: its inline PTX uses 'mov.u32 %0, %smid', which runs only on cuda
  where<<<1, 1>>>(x);
  std::fprintf(stderr, "%s\n", cudaGetErrorName(cudaGetLastError()));
  // RUN-TIME: cudaErrorNotSupported
  miss_a_shuffle<<<1, 32>>>(x);
  // CHECK-DEVICE: kernel miss_a_shuffle(unsigned int*) {{.*}}divergence: {{.*}}refusals.cu:[[@LINE-12]]
  // CPU: kernel miss_a_shuffle(unsigned int*) {{.*}}skipped the one {{.*}}refusals.cu:[[@LINE-13]]
  // RUN-TIME: cudaErrorLaunchFailure
  std::fprintf(stderr, "%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
