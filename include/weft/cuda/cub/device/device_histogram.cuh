// Histograms of one channel. There is one more level than there are bins.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

namespace cub {

struct DeviceHistogram {
  template <class In, class Counter, class Level>
  static cudaError_t HistogramEven(void* storage, size_t& bytes, In in, Counter* counts, int levels, Level lower,
                                   Level upper, size_t count, cudaStream_t stream = 0) {
    return weft::detail::cuda::run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      weft::histogram(q, weft::detail::cuda::stage(q, in, count).load(), std::span(counts, levels - 1), lower, upper);
    });
  }
  template <class In, class Counter, class Level>
  static cudaError_t HistogramRange(void* storage, size_t& bytes, In in, Counter* counts, int levels,
                                    const Level* bounds, size_t count, cudaStream_t stream = 0) {
    return weft::detail::cuda::run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      weft::histogram(q, weft::detail::cuda::stage(q, in, count).load(), std::span(counts, levels - 1),
                      [=](weft::detail::cuda::value_of<In> x) {
                        return int(thrust::detail::sorted(bounds, bounds + levels, std::less()).upper_bound(Level(x))) -
                               1;
                      });
    });
  }
};

}  // namespace cub
