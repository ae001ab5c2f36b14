// Reductions of a whole range.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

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
  template <class In, class Out, class Op, class F, class T>
  static cudaError_t TransformReduce(void* storage, size_t& bytes, In in, Out out, size_t count, Op op, F f, T initial,
                                     cudaStream_t stream = 0) {
    return Reduce(storage, bytes, thrust::make_transform_iterator(in, f), out, count, op, initial, stream);
  }
  template <class In, class Out>
  static cudaError_t ArgMin(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return find_best(storage, bytes, in, out, count, cub::ArgMin(),
                     (std::numeric_limits<weft::detail::cuda::value_of<In>>::max)(), stream);
  }
  template <class In, class Out>
  static cudaError_t ArgMax(void* storage, size_t& bytes, In in, Out out, size_t count, cudaStream_t stream = 0) {
    return find_best(storage, bytes, in, out, count, cub::ArgMax(),
                     std::numeric_limits<weft::detail::cuda::value_of<In>>::lowest(), stream);
  }
  template <class Keys, class OutKeys, class Values, class OutValues, class Count, class Op>
  static cudaError_t ReduceByKey(void* storage, size_t& bytes, Keys keys, OutKeys keys_out, Values values,
                                 OutValues totals, Count runs, Op op, size_t count, cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(storage, bytes, stream, [&](auto on) {
      weft::detail::cuda::store_result(
          on, runs,
          thrust::reduce_by_key(on, keys, keys + count, values, keys_out, totals, std::equal_to(), op).first -
              keys_out);
    });
  }

 private:
  /// A key of -1 stands for no item, since an infinity would lose to any finite first value.
  template <class In, class Out, class Op, class T>
  static cudaError_t find_best(void* storage, size_t& bytes, In in, Out out, size_t count, Op op, T if_empty,
                               cudaStream_t stream) {
    using Found = KeyValuePair<decltype(weft::detail::cuda::value_of<Out>::key), T>;
    const auto numbered = thrust::detail::by_index([in](size_t i) { return Found(i, in[i]); });
    const auto better = [op](const Found& x, const Found& y) { return x.key == decltype(x.key)(-1) ? y : op(x, y); };
    return Reduce(storage, bytes, numbered, out, count, better, Found(count == 0 ? 1 : -1, if_empty), stream);
  }
};

}  // namespace cub
