// A warp multiplies matrices of each type and shape. The numbers are small integers, so every product is exact.
// RUN: %cuda -arch=sm_80 %s -o %t && %t
// RUN: env WEFT_DEVICE=cpu %t && env WEFT_DEVICE=check %t && env WEFT_DEVICE=vulkan %t
// RUN: weft dump %t --target=cuda | FileCheck %s
#include "cuda_checks.h"

#include <mma.h>

#include <climits>
#include <type_traits>

using namespace nvcuda::wmma;

constexpr int stride = 32, size = stride * 32;

// CHECK-DAG: wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32
// CHECK-DAG: wmma.mma.sync.aligned.row.col.m8n8k4.f64.f64.f64.f64
template <int M, int N, int K, class T, class Left, class Right, class Stored, class Sum>
__global__ void multiply(const Stored* a, const Stored* b, Sum* c) {
  fragment<matrix_a, M, N, K, T, Left> left;
  fragment<matrix_b, M, N, K, T, Right> right;
  fragment<accumulator, M, N, K, Sum> sum;
  c += threadIdx.y * size;
  load_matrix_sync(left, a, stride);
  load_matrix_sync(right, b, stride);
  load_matrix_sync(sum, c, stride, mem_row_major);
  for (int i = 0; i < left.num_elements; ++i) left.x[i] = left.x[i] + left.x[i];
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, stride, mem_col_major);
}

template <int M, int N, int K, class T, class Left, class Right, class Sum, class Stored = T> void check_product() {
  const auto at = [](auto* layout, int row, int column) {
    return std::is_same_v<decltype(layout), row_major*> ? row * stride + column : column * stride + row;
  };
  std::vector<Stored> a(size), b(size);
  std::vector<Sum> c(2 * size);
  const int least = std::is_unsigned_v<T> ? 0 : -3;
  for (int i = 0; i < size; ++i) {
    a[i] = static_cast<float>(i * i % 37 % 7 + least);
    b[i] = static_cast<float>(i * i % 41 % 5 + least);
    c[i] = c[size + i] = static_cast<float>(i % 101);
  }
  const DeviceArray<Sum> sums(c);
  multiply<M, N, K, T, Left, Right>
      <<<1, dim3(32, 2)>>>(DeviceArray<Stored>(a).data(), DeviceArray<Stored>(b).data(), sums.data());
  const std::vector<Sum> found = sums.read();
  for (int i = 0; i < M * N; ++i) {
    const int row = i / N, column = i % N;
    float expected = c[row * stride + column];
    for (int k = 0; k < K; ++k)
      expected += 2 * static_cast<float>(a[at(static_cast<Left*>(nullptr), row, k)]) *
                  static_cast<float>(b[at(static_cast<Right*>(nullptr), k, column)]);
    for (const int warp : {0, 1}) EXPECT(static_cast<float>(found[warp * size + column * stride + row]) == expected);
  }
}

__global__ void saturate(int* failed, int zero) {
  fragment<matrix_a, 16, 16, 16, unsigned char, row_major> left;
  fragment<matrix_b, 16, 16, 16, unsigned char, col_major> right;
  fragment<accumulator, 16, 16, 16, int> sum, wrapped;
  fill_fragment(left, 200 + zero);
  fill_fragment(right, 1);
  fill_fragment(sum, INT_MAX - 199);
  mma_sync(wrapped, left, right, sum);
  mma_sync(sum, left, right, sum, true);
  HOLDS(sum.x[7] == INT_MAX && wrapped.x[0] == INT_MIN + 3000);
  HOLDS(__float_to_tf32(1 + 0x1p-11F + zero) == 1 + 0x1p-10F);
}

static_assert(fragment<matrix_b, 32, 8, 16, half, row_major>::num_elements == 16 &&
              fragment<matrix_b, 32, 8, 16, __nv_bfloat16, row_major>::num_elements == 4 &&
              fragment<matrix_a, 32, 8, 16, signed char, row_major>::num_elements == 16 &&
              fragment<matrix_a, 16, 16, 8, precision::tf32, row_major>::num_elements == 4 &&
              fragment<accumulator, 8, 8, 4, double>::num_elements == 2);

int main() {
  check_product<16, 16, 16, half, row_major, col_major, float>();
  check_product<32, 8, 16, half, col_major, row_major, half>();
  check_product<8, 32, 16, __nv_bfloat16, row_major, row_major, float>();
  check_product<32, 8, 16, signed char, col_major, col_major, int>();
  check_product<16, 16, 8, precision::tf32, row_major, col_major, float, float>();
  check_product<8, 8, 4, double, row_major, col_major, double>();
  run_checks(saturate, 1, 32);
}
