// A block's histogram, in shared or global memory.
#pragma once
#pragma GCC system_header

#include "../util_type.cuh"

namespace cub {

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class T, int X, int Items, int Bins, BlockHistogramAlgorithm = BLOCK_HISTO_SORT, int Y = 1, int Z = 1,
          int = 0>
struct BlockHistogram {
  struct TempStorage {};
  BlockHistogram() = default;
  explicit BlockHistogram(TempStorage& /*storage*/) {}

  template <class Counter> void InitHistogram(Counter* counts) {
    for (int bin = weft::detail::cuda::thread_rank(); bin < Bins; bin += X * Y * Z) counts[bin] = 0;
  }
  template <class Counter> void Composite(T (&items)[Items], Counter* counts) {
    for (const T item : items) atomicAdd(counts + item, Counter(1));
  }
  template <class Counter> void Histogram(T (&items)[Items], Counter* counts) {
    InitHistogram(counts);
    __syncthreads();
    Composite(items, counts);
  }
};

}  // namespace cub
