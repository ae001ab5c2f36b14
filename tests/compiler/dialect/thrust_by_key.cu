// Thrust's algorithms on runs and on sorted ranges, and its random numbers. No warning comes from Thrust's headers.
// RUN: weft++ -I%inputs -Werror --weft-targets=%one_cpu %s -o %t && %t
#include "cuda_checks.h"

#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/random.h>
#include <thrust/reverse.h>
#include <thrust/set_operations.h>
#include <thrust/shuffle.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <cmath>

using namespace thrust::placeholders;
using Ints = std::vector<int>;

template <class Iterator> bool holds(Iterator first, Iterator last, const Ints& expected) {
  Ints copy(last - first);
  thrust::copy(first, last, copy.begin());
  return copy == expected;
}

template <class Vector> void check_runs() {
  Vector keys = Ints{1, 1, 4, 2, 2, 2}, values = Ints{1, 2, 3, 4, 5, 6}, results(6);
  const auto first = keys.begin(), last = keys.end(), out = results.begin();
  EXPECT(holds(out, thrust::inclusive_scan_by_key(first, last, values.begin(), out), {1, 3, 3, 4, 9, 15}));
  EXPECT(holds(out, thrust::exclusive_scan_by_key(first, last, out, out, 10), {10, 11, 10, 10, 14, 23}));
  thrust::copy(first, last, out);
  EXPECT(holds(out, thrust::inclusive_scan_by_key(out, results.end(), values.begin(), out), {1, 3, 3, 4, 9, 15}));
  const auto ends = thrust::reduce_by_key(first, last, values.begin(), thrust::make_discard_iterator(), out);
  EXPECT(holds(out, ends.second, {3, 3, 15}) && thrust::find(first, last, 2) == first + 3);
  EXPECT(holds(values.begin(), thrust::unique_by_key(first, last, values.begin()).second, {1, 3, 4}));
  EXPECT(thrust::stable_partition(first, last, _1 % 2 == 0) == last - 1 && holds(first, last, {4, 2, 2, 2, 2, 1}));
  thrust::reverse(first, last);
  thrust::adjacent_difference(first, last, thrust::make_transform_output_iterator(first, -_1 * 2));
  EXPECT(holds(first, last, {-2, -2, 0, 0, 0, -4}));
}

template <class Vector> void check_sorted() {
  Vector x = Ints{1, 3, 3, 3, 7}, y = Ints{0, 3, 7, 7}, results(9);
  const auto out = results.begin();
  EXPECT(thrust::lower_bound(x.begin(), x.end(), 3) == x.begin() + 1 && !thrust::binary_search(x.begin(), x.end(), 4));
  EXPECT(holds(out, thrust::upper_bound(x.begin(), x.end(), y.begin(), y.end(), out), {0, 4, 5, 5}));
  EXPECT(holds(out, thrust::set_intersection(x.begin(), x.end(), y.begin(), y.end(), out), {3, 7}));
  EXPECT(holds(out, thrust::set_union(x.begin(), x.end(), y.begin(), y.end(), out), {0, 1, 3, 3, 3, 7, 7}));
  EXPECT(holds(out, thrust::set_difference(x.begin(), x.end(), y.begin(), y.end(), out), {1, 3, 3}));
  Vector tags = Ints{0, 1, 2, 3, 4, 5, 6, 7, 8}, moved(9);
  thrust::merge_by_key(x.begin(), x.end(), y.begin(), y.end(), tags.begin(), tags.begin() + 5, out, moved.begin());
  EXPECT(holds(moved.begin(), moved.end(), {5, 0, 1, 2, 3, 6, 4, 7, 8}));
  x.insert(x.begin() + 1, y.begin(), y.begin() + 2);
  EXPECT(holds(x.begin(), x.end(), {1, 0, 3, 3, 3, 3, 7}));
}

__global__ void in_one_thread(int* failed, int zero) {
  int keys[] = {5, zero, 5, 2}, values[] = {0, 1, 2, 3};
  thrust::stable_sort_by_key(thrust::seq, keys, keys + 4, values);
  HOLDS(values[0] == 1 && values[2] == 0 && thrust::lower_bound(thrust::seq, keys, keys + 4, 3) == keys + 2);
  // The C++ standard gives this engine's 10,000th number.
  thrust::minstd_rand engine;
  engine.discard(zero + 9999);
  HOLDS(engine() == 399268537);
  HOLDS(thrust::uniform_int_distribution<int>(10, 1000)(engine) == 736);
  HOLDS(fabsf(thrust::normal_distribution<float>(1, 2)(engine) - 1.3377F) < 1e-3F);
}

int main() {
  check_runs<thrust::device_vector<int>>();
  check_runs<thrust::host_vector<int>>();
  check_sorted<thrust::device_vector<int>>();
  check_sorted<thrust::host_vector<int>>();
  run_checks(in_one_thread);

  const Ints in_order{1, 2, 3, 4, 5, 6, 7, 8, 9};
  thrust::host_vector<int> shuffled = in_order;
  thrust::shuffle(shuffled.begin(), shuffled.end(), thrust::default_random_engine());
  EXPECT(!thrust::is_sorted(shuffled.begin(), shuffled.end()));
  thrust::sort(shuffled.begin(), shuffled.end());
  const thrust::device_ptr<int> memory = thrust::device_malloc<int>(9);
  EXPECT(holds(memory, thrust::copy(shuffled.begin(), shuffled.end(), memory), in_order));
  thrust::device_free(memory);
}
