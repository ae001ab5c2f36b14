// Reductions of each segment of a range.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

namespace cub {

struct DeviceSegmentedReduce {
  template <class In, class Out, class Begins, class Ends, class Op, class T>
  static cudaError_t Reduce(void* storage, size_t& bytes, In in, Out out, size_t count, Begins begins, Ends ends, Op op,
                            T initial, cudaStream_t stream = 0) {
    using namespace weft::detail::cuda;
    using Total = std::decay_t<std::invoke_result_t<Op, T, value_of<In>>>;
    return run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      const segments all(q, count, begins, ends);
      weft::buffer<Total> items(q, all.items);
      all.for_each(q, [in, to = items.data()](size_t i, size_t /*segment*/, size_t index) { to[i] = in[index]; });
      staged<Total, Out> totals(q, out, count);
      weft::segmented_reduce(q, items, all.offsets, totals.span(), Total(initial), op);
      totals.store();
    });
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Sum(void* storage, size_t& bytes, In in, Out out, size_t count, Begins begins, Ends ends,
                         cudaStream_t stream = 0) {
    return Reduce(storage, bytes, in, out, count, begins, ends, cub::Sum(), weft::detail::cuda::result_of<Out, In>{},
                  stream);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Min(void* storage, size_t& bytes, In in, Out out, size_t count, Begins begins, Ends ends,
                         cudaStream_t stream = 0) {
    return Reduce(storage, bytes, in, out, count, begins, ends, cub::Min(),
                  (std::numeric_limits<weft::detail::cuda::value_of<In>>::max)(), stream);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Max(void* storage, size_t& bytes, In in, Out out, size_t count, Begins begins, Ends ends,
                         cudaStream_t stream = 0) {
    return Reduce(storage, bytes, in, out, count, begins, ends, cub::Max(),
                  std::numeric_limits<weft::detail::cuda::value_of<In>>::lowest(), stream);
  }
};

}  // namespace cub
