// CUB, cuRAND, cuBLAS and small headers. The file is C++17 to nvcc, and weft++ sees that these headers need more.
// RUN: weft++ -I%inputs --weft-targets=%one_cpu,cuda,vulkan -std=c++17 %s -lcublas -o %t
// RUN: %t && env WEFT_DEVICE=vulkan %t
#include "cuda_checks.h"

#include <cublas_v2.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
#include <library_types.h>
#include <nvtx3/nvToolsExt.h>
#include <cub/cub.cuh>

#include <algorithm>
#include <numeric>

/// Not commutative, so it shows the order in which items were combined.
struct KeepFirst {
  __device__ int operator()(int first, int /*second*/) const { return first; }
};

struct RunningTotal {
  __device__ int operator()(int block) { return (total += block) - block; }
  int total;
};

constexpr int threads = 80;

__global__ void blocks(int* failed, int zero) {
  using Reduce = cub::BlockReduce<int, threads>;
  using Scan = cub::BlockScan<int, threads>;
  using Exchange = cub::BlockExchange<int, threads, 2>;
  using Differences = cub::BlockAdjacentDifference<int, threads>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
    Exchange::TempStorage exchange;
    Differences::TempStorage differences;
  } storage;
  const int own = threadIdx.x + zero;

  const int sum = Reduce(storage.reduce).Sum(own, 70);
  __syncthreads();
  const int first = Reduce(storage.reduce).Reduce(own + 5, KeepFirst());
  HOLDS(own != 0 || (sum == 69 * 35 && first == 5));
  __syncthreads();

  int items[2] = {1, 2}, total = 0;
  Scan(storage.scan).ExclusiveSum(items, items, total);
  HOLDS(items[0] == 3 * own && items[1] == 3 * own + 1 && total == 3 * threads);
  __syncthreads();
  RunningTotal running{100};
  Scan(storage.scan).InclusiveSum(2, total, running);
  HOLDS(total == 102 + 2 * own && (own != 0 || running.total == 100 + 2 * threads));
  __syncthreads();
  Differences(storage.differences).SubtractLeft(items, items, [](int x, int before) { return x - before; });
  HOLDS(items[0] == (own == 0 ? 0 : 2) && items[1] == 1);
  __syncthreads();
  items[0] = 2 * own, items[1] = 2 * own + 1;
  Exchange(storage.exchange).BlockedToStriped(items, items);
  HOLDS(items[0] == own && items[1] == threads + own);

  __shared__ cub::WarpScan<int, 16>::TempStorage of_part[threads / 16];
  cub::WarpScan<int, 16>(of_part[own / 16]).ExclusiveSum(3, items[0], total);
  HOLDS(items[0] == own % 16 * 3 && total == 48);
}

template <class State> __device__ void draw(unsigned* to) {
  State state, skipped;
  curand_init(0x123456789ULL, 1000003, 5, &state);
  curand_init(0x123456789ULL, 1000003, 8, &skipped);
  to[0] = curand(&state);
  to[1] = static_cast<unsigned>(1000 * curand_normal(&state) + 10000);
  to[2] = curand(&state) == curand(&skipped);
}

__global__ void random_numbers(unsigned* to) {
  draw<curandState>(to);
  draw<curandStatePhilox4_32_10_t>(to + 3);
}

__global__ void eight_bit_floats(int* failed, int zero) {
  const float4 back(__nv_fp8x4_e4m3(make_float4(zero + 17, 19, -1e6F, 0x1p-9F)));
  HOLDS(back.x == 16 && back.y == 20 && back.z == -448 && back.w == 0x1p-9F);
  HOLDS(__nv_cvt_float_to_fp8(zero + 1e6F, __NV_NOSAT, __NV_E5M2) == 0x7c);
  HOLDS(static_cast<signed char>(__nv_fp8_e5m2(zero + 300)) == 127);
}

void check_device_wide() {
  std::vector<int> values(5000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i * 7919 % 1001) - 500;
  DeviceArray<int> in(values), out(values.size());
  DeviceArray<long long> total(1);
  const auto run = [](auto primitive) {
    std::size_t bytes = 0;
    SUCCEEDS(primitive(nullptr, bytes));
    SUCCEEDS(primitive(DeviceArray<char>(bytes).data(), bytes));
  };
  run([&](void* room, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(room, bytes, in.data(), total.data(), 5000);
  });
  EXPECT(total.read()[0] == std::accumulate(values.begin(), values.end(), 0));
  run([&](void* room, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(room, bytes, in.data(), out.data(), 5000);
  });
  EXPECT(out.read().back() == total.read()[0] - values.back());
  const auto is_odd = [] __host__ __device__(int x) { return x % 2 != 0; };
  run([&](void* room, std::size_t& bytes) {
    return cub::DeviceSelect::If(room, bytes, in.data(), out.data(), total.data(), 5000, is_odd);
  });
  EXPECT(total.read()[0] == std::count_if(values.begin(), values.end(), is_odd) && is_odd(out.read()[7]));
  run([&](void* room, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(room, bytes, in.data(), out.data(), 5000);
  });
  std::sort(values.begin(), values.end());
  EXPECT(out.read() == values);
}

void check_blas() {
  using Floats = std::vector<float>;
  cublasHandle_t handle;
  EXPECT(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  const float one = 1, two = 2, none = 0;
  DeviceArray<float> a(Floats{1, 2, 3, 4, 5, 6}), c(Floats{1, 1, 9, 1, 1, 9});
  // `a` has two rows and three columns, and each column of `c` is followed by padding.
  EXPECT(!cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 3, &one, a, 2, a, 2, &two, c, 3));
  EXPECT(c.read() == Floats{37, 46, 9, 46, 58, 9});
  EXPECT(!cublasSgemv(handle, CUBLAS_OP_T, 2, 3, &one, a, 2, a, -1, &none, c, 2));
  EXPECT(c.read() == Floats{4, 46, 10, 46, 16, 9});
  EXPECT(!cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 3, 2, &two, a, 2, &none, c, 3, c, 3));
  EXPECT(!cublasSaxpy(handle, 3, &one, a, 1, c, 2));
  EXPECT(c.read() == Floats{3, 6, 12, 4, 11, 12});
  float dot = 0, norm = 0;
  int position = 0;
  EXPECT(!cublasSdot(handle, 2, a, 1, a, 3, &dot) && !cublasSnrm2(handle, 2, c, 3, &norm));
  EXPECT(!cublasIsamax(handle, 6, c, 1, &position) && dot == 9 && std::abs(norm - 5) < 1e-5F && position == 3);
  EXPECT(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, 1, a, 2, &one, c, 2) ==
         CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS);
}

int main() {
  run_checks(blocks, 2, threads);
  nvtxRangePushA("small floats");
  run_checks(eight_bit_floats);
  nvtxRangePop();
  DeviceArray<unsigned> numbers(6);
  random_numbers<<<1, 1>>>(numbers);
  // These are the numbers that cuRAND gives.
  EXPECT(numbers.read() == std::vector<unsigned>{4258034316, 9942, 1, 4265674547, 9886, 1});
  check_device_wide();
  check_blas();
}
