// What CUB's device-wide primitives share. They run on Weft's standard kernels, which take temporary memory from the
// device's pool, so each call asks the program for just one byte.
#pragma once
#pragma GCC system_header

#include "../cub/util_type.cuh"
#include "thrust_algorithms.hpp"

namespace weft::detail::cuda {

template <class Work>
cudaError_t run_primitive(const void* storage, std::size_t& bytes, cudaStream_t stream, const Work& work) {
  if (storage == nullptr) return bytes = 1, cudaSuccess;
  const std::optional<errc> problem = try_on_stream(stream, work);
  return !problem ? cudaSuccess : problem == errc::out_of_memory ? cudaErrorMemoryAllocation : cudaErrorInvalidValue;
}

/// The type of an output iterator's items, or that of the input's if it has none.
template <class Out, class In>
using result_of = std::conditional_t<std::is_void_v<value_of<Out>>, value_of<In>, value_of<Out>>;

/// Runs one of Thrust's algorithms, which gets the policy. Such a call waits for its stream.
template <class Work>
cudaError_t run_algorithm(const void* storage, std::size_t& bytes, cudaStream_t stream, const Work& work) {
  return run_primitive(storage, bytes, stream, [&](const queue&) { work(thrust::device.on(stream)); });
}

template <class Out, class T> void store_result(thrust::detail::device_policy on, Out out, T value) {
  on.each(1, [=](std::size_t) { *out = value; });
}

/// Segments that may have gaps between them, with their items numbered one after another.
template <class Begins> struct segments {
  template <class Ends>
  segments(const queue& q, std::size_t count, Begins firsts, Ends ends) : begins(firsts), offsets(q, count + 1) {
    q.for_each(count + 1, [=, to = offsets.data()](std::size_t i) {
      const std::ptrdiff_t length = i == count ? 0 : std::ptrdiff_t(ends[i]) - std::ptrdiff_t(firsts[i]);
      to[i] = length > 0 ? length : 0;
    });
    weft::exclusive_scan(q, offsets, offsets);
    items = q.read(offsets.span().last(1)).front();
  }

  /// Calls `body(number, segment, index)` for each item, where the index is the one in the program's array.
  template <class Body> void for_each(const queue& q, Body body) const {
    q.for_each(items, [body, begins = begins, starts = offsets.data(), count = offsets.size()](std::size_t i) {
      const std::size_t segment = thrust::detail::sorted(starts, starts + count, std::less()).upper_bound(i) - 1;
      body(i, segment, std::size_t(begins[segment]) + i - starts[segment]);
    });
  }

  Begins begins;
  buffer<std::size_t> offsets;
  std::size_t items;
};

}  // namespace weft::detail::cuda

namespace cub {

template <class T, class = std::ptrdiff_t> using CountingInputIterator = thrust::counting_iterator<T>;
template <class T, class = std::ptrdiff_t> using ConstantInputIterator = thrust::constant_iterator<T>;
template <class T, class Function, class Iterator, class = std::ptrdiff_t>
using TransformInputIterator = thrust::transform_iterator<Function, Iterator, T>;
template <class = std::ptrdiff_t> using DiscardOutputIterator = thrust::discard_iterator<>;

}  // namespace cub
