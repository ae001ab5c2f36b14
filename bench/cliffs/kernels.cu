// A small kernel for each kind of code on which a compiler can fall far behind nvcc. The error is the largest absolute
// one among a sample of the results.
#include "harness.cuh"

#include <cuda_fp16.h>

constexpr int count = 1 << 24, block = 256;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T, class Expected> double largest_error(const std::vector<T>& found, const Expected& expected) {
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); i += found.size() / 251)
    if (const double error = std::fabs((double)found[i] - expected(i)); !(error <= worst)) worst = error;
  return worst;
}

/// Times a kernel that makes one result from each input, with `PerThread` inputs for a thread.
template <class T, int PerThread = 1, class Element, class Expected>
void measure_map(const char* name, void (*kernel)(const Element*, Element*, int), int turns, double allowed,
                 const Expected& expected) {
  const std::vector<T> inputs = random_values<T>(count, -1, 1);
  const OnDevice<T> from(inputs), to(count);
  const float time = milliseconds_of(
      [&] { kernel<<<count / PerThread / block, block>>>((const Element*)from.data(), (Element*)to.data(), turns); });
  report(name, time, largest_error(to.read(), [&](std::size_t i) { return expected((double)inputs[i], i); }), allowed);
}

template <class Half> __global__ void half_chain(const Half* from, Half* to, int turns) {
  const Half x = from[thread_index()], ratio = x * x * x * x / (x * x + x * x + x / x);
  Half sum = x;
  for (int turn = 0; turn < turns; ++turn) sum = sum * ratio + x;
  to[thread_index()] = sum;
}

__global__ void gelu(const float* from, float* to, int /*turns*/) {
  const float x = from[thread_index()];
  to[thread_index()] = 0.5F * x * (1 + tanhf(sqrtf(2 / (float)M_PI) * (x + 0.044715F * x * x * x)));
}

__global__ void twiddles(const double* from, double* to, int /*turns*/) {
  const double x = from[thread_index()];
  double sum = 0;
#pragma unroll
  for (int k = 1; k <= 16; ++k) sum += sin(k * x) + cos(k * x) / 2;
  to[thread_index()] = sum;
}

__global__ void long_loop(const float* from, float* to, int turns) {
  const float x = from[thread_index()];
  float sum = x;
  for (int turn = 0; turn < turns; ++turn) sum = sum * 0.5F + x;
  to[thread_index()] = sum;
}

/// Takes an index apart by a size that only the launch knows.
__global__ void coordinates(const float* from, float* to, int side) {
  const int i = thread_index();
  to[i] = from[i] + i % side + i / side % side + i / side / side % side + i / side / side / side;
}

/// Accumulates in memory, through pointers that might alias.
__global__ void sum_in_place(const float* from, float* to, int turns) {
  const int i = thread_index();
  to[i] = 0;
  for (int turn = 0; turn < turns; ++turn) to[i] += from[i ^ turn];
}

constexpr int side = 4096, tile = 128, depth = 8, own = 8;

__global__ void tiled_product(const float* a, const float* b, float* c, int size) {
  __shared__ float rows[depth][tile], columns[depth][tile];
  const int x = threadIdx.x % 16 * own, y = threadIdx.x / 16 * own;
  float sums[own][own] = {};
  for (int start = 0; start < size; start += depth) {
    for (int i = threadIdx.x; i < depth * tile; i += block) {
      rows[i % depth][i / depth] = a[(blockIdx.y * tile + i / depth) * size + start + i % depth];
      columns[i / tile][i % tile] = b[(start + i / tile) * size + blockIdx.x * tile + i % tile];
    }
    __syncthreads();
    for (int k = 0; k < depth; ++k)
      for (int i = 0; i < own; ++i)
        for (int j = 0; j < own; ++j) sums[i][j] += rows[k][y + i] * columns[k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < own; ++i)
    for (int j = 0; j < own; ++j) c[(blockIdx.y * tile + y + i) * size + blockIdx.x * tile + x + j] = sums[i][j];
}

void measure_product() {
  const std::vector<float> a = random_values<float>(side * side, -1, 1), b = random_values<float>(side * side, -1, 1);
  const OnDevice<float> left(a), right(b), product(side * side);
  const float time = milliseconds_of([&] {
    tiled_product<<<dim3(side / tile, side / tile), block>>>(left.data(), right.data(), product.data(), side);
  });
  const auto expected = [&](std::size_t i) {
    double sum = 0;
    for (int k = 0; k < side; ++k) sum += (double)a[i / side * side + k] * b[k * side + i % side];
    return sum;
  };
  report("tiled matrix product", time, largest_error(product.read(), expected), 1e-3);
}

void measure_sum_in_place() {
  const std::vector<float> inputs = random_values<float>(count, -1, 1);
  const OnDevice<float> from(inputs), to(count);
  const float time = milliseconds_of([&] { sum_in_place<<<count / block, block>>>(from.data(), to.data(), 32); });
  const auto expected = [&](std::size_t i) {
    double sum = 0;
    for (int turn = 0; turn < 32; ++turn) sum += inputs[i ^ turn];
    return sum;
  };
  report("sum in memory", time, largest_error(to.read(), expected), 1e-5);
}

int main() {
  const auto series = [](double x, std::size_t) { return x / (1 - x * x * x * x / (2 * x * x + 1)); };
  measure_map<half>("half chain", half_chain<half>, 256, 4e-3, series);
  measure_map<half, 2>("half2 chain", half_chain<half2>, 256, 4e-3, series);
  measure_map<float>("GELU", gelu, 0, 1e-6, [](double x, std::size_t) {
    return 0.5 * x * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
  });
  measure_map<double>("double sin and cos", twiddles, 0, 1e-13, [](double x, std::size_t) {
    double sum = 0;
    for (int k = 1; k <= 16; ++k) sum += std::sin(k * x) + std::cos(k * x) / 2;
    return sum;
  });
  measure_map<float>("long loop", long_loop, 1000, 1e-6, [](double x, std::size_t) { return 2 * x; });
  measure_map<float>("coordinates", coordinates, 67, 1e-4, [](double x, std::size_t i) {
    return x + i % 67 + i / 67 % 67 + i / 67 / 67 % 67 + i / 67 / 67 / 67;
  });
  measure_sum_in_place();
  measure_product();
}
