// Thrust's vectors, iterators and algorithms, on the device and on the host.
// RUN: weft++ -I%inputs --weft-targets=%one_cpu,cuda %s -o %t && %t
#include "cuda_checks.h"

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

/// C++20 has a function of this name, and this file is written as C++17.
__host__ __device__ float lerp(float from, float to, float part) { return from + (to - from) * part; }

struct AddTo {
  template <class Row> __host__ __device__ void operator()(Row row) {
    thrust::get<1>(row) += thrust::get<0>(row) * factor;
  }
  int factor;
};
struct IsOdd {
  __host__ __device__ bool operator()(int x) { return x % 2 != 0; }
};
struct Halve {
  __host__ __device__ float operator()(int x) const { return lerp(0, static_cast<float>(x), 0.5F); }
};

template <class Vector> bool holds(const Vector& found, const std::vector<int>& expected) {
  std::vector<int> copy(found.size());
  thrust::copy(found.begin(), found.end(), copy.begin());
  return copy == expected;
}

template <class Vector> void check_algorithms() {
  Vector keys = std::vector<int>{5, 2, 5, 7, 2}, values(5);
  thrust::sequence(values.begin(), values.end(), 10);
  thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin());
  EXPECT(holds(keys, {2, 2, 5, 5, 7}) && holds(values, {11, 14, 10, 12, 13}));
  EXPECT(thrust::max_element(values.begin(), values.end()) - values.begin() == 1);
  EXPECT(thrust::find_if(keys.begin(), keys.end(), IsOdd()) - keys.begin() == 2);
  EXPECT(thrust::transform_reduce(keys.begin(), keys.end(), Halve(), 1.0F, thrust::plus<float>()) == 11.5F);

  const auto rows = thrust::make_zip_iterator(thrust::make_tuple(keys.begin(), values.begin()));
  thrust::for_each(rows, rows + 5, AddTo{100});
  EXPECT(values[4] == 713 && thrust::count_if(values.begin(), values.end(), IsOdd()) == 2);
  keys.erase(thrust::unique(keys.begin(), keys.end()), keys.end());
  keys.push_back(1);
  keys[2] = 4;
  thrust::copy(thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(2),
               thrust::make_permutation_iterator(values.begin(), keys.begin() + 2));
  EXPECT(holds(values, {211, 1, 510, 512, 0}));
  thrust::exclusive_scan(keys.begin(), keys.end(), keys.begin(), 1);
  keys.resize(thrust::remove_if(keys.begin(), keys.end(), IsOdd()) - keys.begin());
  EXPECT(holds(keys, {8, 12}));
}

int main() {
  check_algorithms<thrust::device_vector<int>>();
  check_algorithms<thrust::host_vector<int>>();

  DeviceArray<int> raw(std::vector<int>{3, 4});
  EXPECT(thrust::reduce(thrust::device, raw.data(), raw.data() + 2) == 7);
  const thrust::host_vector<int> back =
      thrust::device_vector<int>(thrust::device_pointer_cast(raw.data()), thrust::device_pointer_cast(raw.data() + 2));
  EXPECT(back[1] == 4);
}
