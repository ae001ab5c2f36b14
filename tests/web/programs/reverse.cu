// A CUDA program, unchanged.
#include <cstdio>

constexpr int count = 64;

__global__ void reverse(int* values) {
  __shared__ int numbers[count];
  numbers[threadIdx.x] = static_cast<int>(threadIdx.x);
  __syncthreads();
  values[threadIdx.x] = numbers[count - 1 - threadIdx.x];
}

int main() {
  int *values = nullptr, seen[count] = {};
  cudaMalloc(&values, sizeof seen);
  reverse<<<1, count>>>(values);
  const cudaError_t status = cudaMemcpy(seen, values, sizeof seen, cudaMemcpyDeviceToHost);
  std::printf("%d %d %s\n", seen[0], seen[count - 1], cudaGetErrorString(status));
  cudaFree(values);
}
