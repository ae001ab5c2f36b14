// The CUDA twin of examples/saxpy.cpp, for compile_time.py.
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

__global__ void saxpy(float* y, std::size_t size, float a, const float* x) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) y[i] += a * x[i];
}

int main() {
  std::vector<float> counting(1'000'000);
  std::iota(counting.begin(), counting.end(), 0.f);

  const std::size_t size = counting.size(), bytes = size * sizeof(float);
  std::vector<float> odd(size, 1.f);
  float *x = nullptr, *y = nullptr;
  cudaMalloc(&x, bytes);
  cudaMalloc(&y, bytes);
  cudaMemcpy(x, counting.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(y, odd.data(), bytes, cudaMemcpyHostToDevice);
  saxpy<<<(size + 255) / 256, 256>>>(y, size, 2.f, x);
  cudaMemcpy(odd.data(), y, bytes, cudaMemcpyDeviceToHost);
  cudaFree(x);
  cudaFree(y);
  if (const cudaError_t status = cudaGetLastError()) {
    std::fprintf(stderr, "saxpy: %s\n", cudaGetErrorString(status));
    return 1;
  }

  for (std::size_t i = 0; i < size; ++i) {
    if (odd[i] != 2 * counting[i] + 1) {
      std::fprintf(stderr, "saxpy: element %zu is %g\n", i, odd[i]);
      return 1;
    }
  }
  std::printf("CUDA computed %.0f, %.0f, %.0f, ... %.0f\n", odd[0], odd[1], odd[2], odd.back());
}
