// Every way to name and launch a kernel, with every kind of argument and variable.
// RUN: %cuda %s -o %t && %on_each_device %t
#include "cuda_checks.h"

struct Large {
  int values[40];
};
struct Empty {};

/// A device must run neither the copy constructor nor the destructor.
struct Owner {
  explicit Owner(int* memory) : to(memory) {}
  Owner(const Owner& other) : to(other.to) { std::fflush(stdout); }
  ~Owner() { std::fflush(stdout); }
  int* to;
};

__global__ void mixed(char small, Empty /*nothing*/, float2 pair, Large large, Owner owner, double last) {
  *owner.to = small + static_cast<int>(pair.y + last) + large.values[39];
}

template <class T, int Factor> __global__ void __launch_bounds__(Factor * 32, 2) scale(T* x) {
  x[threadIdx.x] *= Factor;
}
__global__ void overloaded(int* x) { *x = 1; }
__global__ void overloaded(int* x, int value) { *x = value; }
extern "C" __global__ void unmangled(int* x) { *x = 5; }
template <class Body> __global__ void apply(Body body) { body(); }
namespace level2 {
static __global__ void position(int* x) {
  const dim3 size = blockDim;
  const uint3 own = threadIdx;
  if (own.x == 1 && own.y == 2 && blockIdx.z == 3) *x = size.x * 100 + size.y * 10 + gridDim.z;
}
}  // namespace level2

__constant__ float2 weights[2] = {{1, 2}, {3, 4}};
__device__ char letters[3];
static __device__ int calls = 10;
__device__ const int squares[] = {0, 1, 4, 9};
__device__ int twice(int x) { return 2 * x; }
__device__ int (*operation)(int) = twice;

template <class T> __device__ T* scratch() {
  __shared__ T each[2];
  return each;
}

__global__ void variables(int* out) {
  extern __shared__ int dynamic[];
  __shared__ int left[2], right[2];
  static int launches;
  int* const sides[] = {left, right};
  const unsigned own = threadIdx.x;
  sides[own][0] = 7 + own;
  dynamic[own] = squares[own + 2];
  scratch<int>()[own] = letters[2];
  scratch<float>()[own] = weights[1].y;
  __syncthreads();
  if (own != 0) return;
  *out = operation(left[0] * right[0] + dynamic[1] + scratch<int>()[1] + static_cast<int>(scratch<float>()[1])) +
         launches++;
  ++calls;
}

int count_launch(int* x) {
  overloaded<<<1, 1>>>(x + 1, 8);
  return 3;
}

int main() {
  DeviceArray<int> out(std::vector<int>{1, 1});
  Large large{};
  large.values[39] = 1000;
  mixed<<<1, 1>>>(3, {}, make_float2(0, 20.5F), large, Owner(out), 0.5);
  EXPECT(out.read()[0] == 1024);

  scale<int, 2><<<1, 2>>>(out);
  EXPECT(out.read() == std::vector<int>{2048, 2});
  scale<int, 2><<<1, 65>>>(out);
  EXPECT(cudaGetLastError() != cudaSuccess);

  overloaded<<<1, 1>>>(out, count_launch(out));
  EXPECT(out.read() == std::vector<int>{3, 8});
  void (*through_pointer)(int*) = unmangled;
  through_pointer<<<1, 1>>>(out);
  EXPECT(out.read()[0] == 5);
  const dim3 blockDim(2, 3), gridDim(1, 1, 4);
  level2::position<<<gridDim, blockDim>>>(out);
  EXPECT(out.read()[0] == 234);
  apply<<<1, 1>>>([to = out.data()] __device__() { *to = 77; });
  EXPECT(out.read()[0] == 77);

  int *to = out, value = 12;
  void* arguments[] = {&to, &value};
  SUCCEEDS(cudaLaunchKernel(static_cast<void (*)(int*, int)>(overloaded), 1, 1, arguments));
  EXPECT(out.read()[0] == 12);

  const char letter = 100;
  SUCCEEDS(cudaMemcpyToSymbol(letters, &letter, 1, 2));
  for (int launch = 0; launch < 2; ++launch) {
    variables<<<1, 2, 2 * sizeof(int)>>>(out);
    EXPECT(out.read()[0] == 2 * (7 * 8 + 9 + 100 + 4) + launch);
  }
  SUCCEEDS(cudaMemcpyFromSymbol(&value, calls, sizeof value));
  EXPECT(value == 12);
  EXPECT(cudaMemcpyToSymbol(letters, &value, sizeof value) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(value, &value, sizeof value) == cudaErrorInvalidSymbol);
}
