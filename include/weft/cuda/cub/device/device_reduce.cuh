// CUB's device-wide primitives, on Weft's standard kernels. Those take temporary memory from the device's pool, so each
// call asks the program for just one byte.
#pragma once
#pragma GCC system_header

#include "../../detail/on_queue.hpp"
#include "../util_type.cuh"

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

template <class T> void copy_items(const queue& q, const T* from, T* to, std::size_t count) {
  if (from != to) q.copy(std::span(from, count), std::span(to, count));
}

}  // namespace weft::detail::cuda

namespace cub {

struct DeviceReduce {
  template <class In, class Out, class Op, class T>
  static cudaError_t Reduce(void* storage, size_t& bytes, In in, Out out, size_t count, Op op, T initial,
                            cudaStream_t stream = 0) {
    using namespace weft::detail::cuda;
    using Total = std::decay_t<std::invoke_result_t<Op, T, value_of<In>>>;
    return run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      auto items = stage(q, in, count);
      staged<Total, Out> result(q, out, 1);
      weft::transform_reduce_async(q, items.load(), result.span(), Total(initial), op,
                                   [](const value_of<In>& x) { return Total(x); });
      result.store();
    });
  }
  template <class In, class Out>
  static cudaError_t Sum(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return Reduce(storage, bytes, in, out, count, cub::Sum(), weft::detail::cuda::result_of<Out, In>{}, stream);
  }
  template <class In, class Out>
  static cudaError_t Min(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return Reduce(storage, bytes, in, out, count, cub::Min(),
                  (std::numeric_limits<weft::detail::cuda::value_of<In>>::max)(), stream);
  }
  template <class In, class Out>
  static cudaError_t Max(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return Reduce(storage, bytes, in, out, count, cub::Max(),
                  std::numeric_limits<weft::detail::cuda::value_of<In>>::lowest(), stream);
  }
};

struct DeviceScan {
  template <class In, class Out, class Op>
  static cudaError_t InclusiveScan(void* storage, size_t& bytes, In in, Out out, Op op, size_t count,
                                   cudaStream_t stream = 0) {
    using T = weft::detail::cuda::value_of<In>;
    return scan<std::decay_t<std::invoke_result_t<Op, T, T>>>(
        storage, bytes, in, out, count, stream,
        [&](const weft::queue& q, auto from, auto to) { weft::inclusive_scan(q, from, to, op); });
  }
  template <class In, class Out, class Op, class T>
  static cudaError_t ExclusiveScan(void* storage, size_t& bytes, In in, Out out, Op op, T initial, size_t count,
                                   cudaStream_t stream = 0) {
    using Total = std::decay_t<std::invoke_result_t<Op, T, weft::detail::cuda::value_of<In>>>;
    return scan<Total>(storage, bytes, in, out, count, stream, [&](const weft::queue& q, auto from, auto to) {
      weft::exclusive_scan(q, from, to, Total(initial), op);
    });
  }
  template <class In, class Out>
  static cudaError_t InclusiveSum(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return InclusiveScan(storage, bytes, in, out, std::plus(), count, stream);
  }
  template <class In, class Out>
  static cudaError_t ExclusiveSum(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return ExclusiveScan(storage, bytes, in, out, std::plus(), weft::detail::cuda::value_of<In>{}, count, stream);
  }

 private:
  template <class Total, class In, class Out, class Scan>
  static cudaError_t scan(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream,
                          const Scan& run) {
    using namespace weft::detail::cuda;
    return run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      staged<Total, In> items(q, in, count);
      staged<Total, Out> results(q, out, count);
      run(q, items.load(), results.span());
      results.store();
    });
  }
};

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
};

/// These sort by all of a key's bits.
struct DeviceRadixSort {
  template <class Key>
  static cudaError_t SortKeys(void* storage, size_t& bytes, const Key* in, Key* out, size_t count, int first_bit = 0,
                              int end_bit = 8 * sizeof(Key), cudaStream_t stream = 0) {
    return sort(storage, bytes, in, out, nullptr, nullptr, count, first_bit, end_bit, stream, std::less());
  }
  template <class Key>
  static cudaError_t SortKeysDescending(void* storage, size_t& bytes, const Key* in, Key* out, size_t count,
                                        int first_bit = 0, int end_bit = 8 * sizeof(Key), cudaStream_t stream = 0) {
    return sort(storage, bytes, in, out, nullptr, nullptr, count, first_bit, end_bit, stream, std::greater());
  }
  template <class Key, class Value>
  static cudaError_t SortPairs(void* storage, size_t& bytes, const Key* in, Key* out, const Value* values_in,
                               Value* values_out, size_t count, int first_bit = 0, int end_bit = 8 * sizeof(Key),
                               cudaStream_t stream = 0) {
    return sort(storage, bytes, in, out, values_in, values_out, count, first_bit, end_bit, stream, std::less());
  }
  template <class Key, class Value>
  static cudaError_t SortPairsDescending(void* storage, size_t& bytes, const Key* in, Key* out, const Value* values_in,
                                         Value* values_out, size_t count, int first_bit = 0,
                                         int end_bit = 8 * sizeof(Key), cudaStream_t stream = 0) {
    return sort(storage, bytes, in, out, values_in, values_out, count, first_bit, end_bit, stream, std::greater());
  }

 private:
  template <class Key, class In, class Out, class Order>
  static cudaError_t sort(void* storage, size_t& bytes, const Key* in, Key* out, In values_in, Out values_out,
                          size_t count, int first_bit, int end_bit, cudaStream_t stream, Order order) {
    return weft::detail::cuda::run_primitive(storage, bytes, stream, [&](const weft::queue& q) {
      if (first_bit != 0 || end_bit != 8 * sizeof(Key))
        throw weft::error(weft::errc::unsupported, "cub::DeviceRadixSort cannot sort by only some of a key's bits");
      weft::detail::cuda::copy_items(q, in, out, count);
      if constexpr (std::is_null_pointer_v<In>) {
        weft::sort(q, std::span(out, count), order);
      } else {
        weft::detail::cuda::copy_items(q, values_in, values_out, count);
        weft::sort_by_key(q, std::span(out, count), std::span(values_out, count), order);
      }
    });
  }
};

}  // namespace cub
