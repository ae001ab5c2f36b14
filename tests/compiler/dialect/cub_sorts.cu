// CUB's sorts, runs, segments and histograms.
// RUN: weft++ -I%inputs --weft-targets=%one_cpu %s -o %t && %t
#include "cuda_checks.h"

#include <cub/cub.cuh>

using Ints = std::vector<int>;
constexpr int threads = 40, items = 3, count = threads * items;

__global__ void in_a_block(int* failed, int zero) {
  using Sort = cub::BlockRadixSort<float, threads, items, int>;
  using Runs = cub::BlockDiscontinuity<float, threads>;
  __shared__ Sort::TempStorage sorting;
  __shared__ Runs::TempStorage edges;
  __shared__ int counts[2];
  float keys[items];
  int values[items], heads[items];
  for (int i = 0; i < items; ++i) values[i] = zero + threadIdx.x * items + i, keys[i] = values[i] % 30 - 10;
  Sort(sorting).SortDescending(keys, values);
  Runs(edges).FlagHeads(heads, keys, cub::Inequality());
  for (int i = 0; i < items; ++i) {
    const int place = threadIdx.x * items + i;
    HOLDS(keys[i] == 19 - place / 4 && values[i] == 29 - place / 4 + place % 4 * 30 && heads[i] == (place % 4 == 0));
  }
  using Histogram = cub::BlockHistogram<int, threads, items, 2>;
  __shared__ Histogram::TempStorage counting;
  Histogram(counting).Histogram(heads, counts);
  __syncthreads();
  HOLDS(counts[0] == count - 30 && counts[1] == 30);
}

#define CALL(primitive, ...)                                                  \
  {                                                                           \
    std::size_t bytes = 0;                                                    \
    SUCCEEDS(primitive(nullptr, bytes, __VA_ARGS__));                         \
    SUCCEEDS(primitive(DeviceArray<char>(bytes).data(), bytes, __VA_ARGS__)); \
  }

int main() {
  run_checks(in_a_block, 2, threads);

  const DeviceArray<int> in(Ints{6, 6, -3, 0, 9, 1}), out(6), more(6), number(1), bounds(Ints{0, 4, 3, 6});
  CALL(cub::DeviceRadixSort::SortKeys, in.data(), out.data(), 6, 0, 2);
  EXPECT(out.read() == Ints{0, -3, 9, 1, 6, 6});
  // The segments are [0, 3) and [4, 6).
  CALL(cub::DeviceSegmentedSort::SortKeys, in.data(), out.data(), 6, 2, bounds.data(), bounds + 2);
  EXPECT(out.read() == Ints{-3, 6, 6, 1, 1, 9});
  CALL(cub::DeviceSegmentedReduce::Sum, in.data(), more.data(), 2, bounds.data(), bounds + 2);
  EXPECT(more.read() == Ints{9, 10, 0, 0, 0, 0});
  CALL(cub::DevicePartition::Flagged, in.data(), more.data(), out.data(), number.data(), 6);
  EXPECT(out.read() == Ints{6, 6, 1, 9, 0, -3} && number.read()[0] == 2);
  CALL(cub::DeviceRunLengthEncode::Encode, in.data(), out.data(), more.data(), number.data(), 6);
  EXPECT(out.read()[4] == 1 && more.read() == Ints{2, 1, 1, 1, 1, 0} && number.read()[0] == 5);
  CALL(cub::DeviceHistogram::HistogramEven, in.data(), more.data(), 4, 0, 9, 6);
  EXPECT(more.read() == Ints{2, 0, 2, 1, 1, 0});
  const DeviceArray<cub::KeyValuePair<int, int>> best(1);
  CALL(cub::DeviceReduce::ArgMax, in.data(), best.data(), 4);
  EXPECT(best.read()[0].key == 0 && best.read()[0].value == 6);
}
