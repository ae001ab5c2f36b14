// Selections and partitions of a range.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

namespace cub {

struct DeviceSelect {
  template <class In, class Out, class Count, class Test>
  static cudaError_t If(void* storage, size_t& bytes, In in, Out out, Count selected, size_t count, Test test,
                        cudaStream_t stream = 0) {
    using namespace weft::detail::cuda;
    return run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      auto items = stage(q, in, count);
      // The output may have room only for what is selected.
      weft::buffer<value_of<In>> kept(q, count);
      weft::buffer<std::size_t> number(q, 1);
      weft::copy_if_async(q, items.load(), kept, number, test);
      q.for_each(count + 1, [=, from = kept.data(), end = number.data()](std::size_t i) {
        if (i < *end) out[i] = from[i];
        if (i == 0) *selected = *end;
      });
    });
  }
  template <class In, class Flags, class Out, class Count>
  static cudaError_t Flagged(void* storage, size_t& bytes, In in, Flags flags, Out out, Count selected, size_t count,
                             cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(storage, bytes, stream, [&](auto on) {
      weft::detail::cuda::store_result(on, selected,
                                       thrust::copy_if(on, in, in + count, flags, out, std::identity()) - out);
    });
  }
  template <class In, class Out, class Count>
  static cudaError_t Unique(void* storage, size_t& bytes, In in, Out out, Count selected, size_t count,
                            cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(storage, bytes, stream, [&](auto on) {
      weft::detail::cuda::store_result(on, selected, thrust::unique_copy(on, in, in + count, out) - out);
    });
  }
};

/// The items that are not selected fill the output from its end.
struct DevicePartition {
  template <class In, class Flags, class Out, class Count>
  static cudaError_t Flagged(void* storage, size_t& bytes, In in, Flags flags, Out out, Count selected, size_t count,
                             cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(storage, bytes, stream, [&](auto on) {
      const auto ends = thrust::stable_partition_copy(on, in, in + count, flags, out,
                                                      std::reverse_iterator(out + count), std::identity());
      weft::detail::cuda::store_result(on, selected, ends.first - out);
    });
  }
  template <class In, class Out, class Count, class Test>
  static cudaError_t If(void* storage, size_t& bytes, In in, Out out, Count selected, size_t count, Test test,
                        cudaStream_t stream = 0) {
    return Flagged(storage, bytes, in, thrust::make_transform_iterator(in, test), out, selected, count, stream);
  }
};

}  // namespace cub
