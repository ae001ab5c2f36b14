// Scans of a whole range, or of each run of equal keys.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

namespace cub {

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
  template <class Keys, class In, class Out, class Equal = Equality>
  static cudaError_t InclusiveSumByKey(void* storage, size_t& bytes, Keys keys, In in, Out out, size_t count,
                                       Equal same = Equal(), cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(
        storage, bytes, stream, [&](auto on) { thrust::inclusive_scan_by_key(on, keys, keys + count, in, out, same); });
  }
  template <class Keys, class In, class Out, class Equal = Equality>
  static cudaError_t ExclusiveSumByKey(void* storage, size_t& bytes, Keys keys, In in, Out out, size_t count,
                                       Equal same = Equal(), cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(storage, bytes, stream, [&](auto on) {
      thrust::exclusive_scan_by_key(on, keys, keys + count, in, out, weft::detail::cuda::value_of<In>{}, same);
    });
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

}  // namespace cub
