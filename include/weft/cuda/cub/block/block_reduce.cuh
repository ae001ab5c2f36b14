// Reductions within a block. Every algorithm reduces each warp and then the warps' totals, in order.
#pragma once
#pragma GCC system_header

#include "../warp/warp_reduce.cuh"

namespace weft::detail::cuda {

template <unsigned Threads> warp_part<32> own_warp() {
  return warp_part<32>(Threads % 32 != 0 && thread_rank() / 32 == Threads / 32 ? Threads % 32 : 32);
}

/// The memory of a primitive that the program gives none.
template <class Storage> Storage& own_storage() {
  __shared__ Storage storage;
  return storage;
}

}  // namespace weft::detail::cuda

namespace cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
  BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
class BlockReduce {
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;

 public:
  struct TempStorage : Uninitialized<T[warps]> {};
  BlockReduce() : totals_(weft::detail::cuda::own_storage<TempStorage>().Alias()) {}
  explicit BlockReduce(TempStorage& storage) : totals_(storage.Alias()) {}

  /// Only thread 0 gets the result.
  template <class Op> T Reduce(T value, Op op, int valid = threads) {
    const int rank = weft::detail::cuda::thread_rank(), first = rank / 32 * 32;
    if (valid > threads) valid = threads;
    value = weft::detail::cuda::own_warp<threads>().reduce(value, op,
                                                           valid <= first       ? 0
                                                           : valid - first < 32 ? valid - first
                                                                                : 32);
    if (rank == first) totals_[rank / 32] = value;
    __syncthreads();
    if (rank == 0)
      for (int warp = 1; warp < warps; ++warp)
        if (warp * 32 < valid) value = op(value, totals_[warp]);
    return value;
  }
  template <int Items, class Op> T Reduce(T (&values)[Items], Op op) {
    T total = values[0];
    for (int i = 1; i < Items; ++i) total = op(total, values[i]);
    return Reduce(total, op);
  }
  T Sum(T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
  template <int Items> T Sum(T (&values)[Items]) { return Reduce(values, cub::Sum()); }

 private:
  T* totals_;
};

}  // namespace cub
