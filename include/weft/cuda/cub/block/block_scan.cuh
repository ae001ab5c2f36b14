// Scans within a block. Every algorithm scans each warp and then adds the totals of the warps before it.
#pragma once
#pragma GCC system_header

#include "block_reduce.cuh"

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

/// Each function takes one item or an array of them. Its last argument may be a variable that gets the block's total,
/// or a function that is given that total in the first warp and returns what comes before the block.
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0> class BlockScan {
  static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;
  template <class Op> using if_operator = std::enable_if_t<std::is_invocable_v<Op, T, T>>;

 public:
  struct TempStorage : Uninitialized<T[warps + 1]> {};
  BlockScan() : totals_(weft::detail::cuda::own_storage<TempStorage>().Alias()) {}
  explicit BlockScan(TempStorage& storage) : totals_(storage.Alias()) {}

  template <class Items, class Op, class... Last>
  void InclusiveScan(const Items& in, Items& out, Op op, Last&... last) {
    scan<true>(in, out, nullptr, op, last...);
  }
  template <class Items, class Op, class... Last, class = if_operator<Op>>
  void ExclusiveScan(const Items& in, Items& out, std::common_type_t<T> initial, Op op, Last&... last) {
    scan<false>(in, out, &initial, op, last...);
  }
  template <class Items, class Op, class Prefix, class = if_operator<Op>>
  void ExclusiveScan(const Items& in, Items& out, Op op, Prefix& prefix) {
    scan<false>(in, out, nullptr, op, prefix);
  }
  template <class Items, class... Last>
  void InclusiveSum(const std::conditional_t<true, Items, Items>& in, Items& out, Last&... last) {
    InclusiveScan(in, out, Sum(), last...);
  }
  template <class Items, class... Last>
  void ExclusiveSum(const std::conditional_t<true, Items, Items>& in, Items& out, Last&... last) {
    ExclusiveScan(in, out, T{}, Sum(), last...);
  }

 private:
  /// What comes before some item, if anything does.
  struct Before {
    template <class Op> void append(const T& more, Op& op) {
      value = exists ? T(op(value, more)) : more;
      exists = true;
    }
    T value;
    bool exists;
  };

  template <class Op> void finish(const T& /*total*/, Before& /*start*/, Op& /*op*/) {}
  template <class Op, class Last> void finish(const T& total, Before& start, Op& op, Last& last) {
    if constexpr (std::is_invocable_v<Last&, T>) {
      const unsigned rank = weft::detail::cuda::thread_rank();
      if (rank < 32)
        if (const T prefix = last(total); rank == 0) totals_[warps] = prefix;
      __syncthreads();
      start.append(totals_[warps], op);
    } else {
      last = total;
    }
  }

  template <bool IsInclusive, class Items, class Op, class... Last>
  void scan(const Items& given, Items& result, const T* initial, Op op, Last&... last) {
    constexpr int count = sizeof(Items) / sizeof(T);
    const T* const in = reinterpret_cast<const T*>(&given);
    T* const out = reinterpret_cast<T*>(&result);
    const int rank = weft::detail::cuda::thread_rank();
    const auto warp = weft::detail::cuda::own_warp<threads>();

    T own = in[0];
    for (int i = 1; i < count; ++i) own = op(own, in[i]);
    own = warp.scan(own, op);
    const T earlier_lanes = warp.template exchange<weft::detail::shuffle_mode::up>(own, 1);
    if (warp.rank == 31 || rank == threads - 1) totals_[rank / 32] = own;
    __syncthreads();

    T total = totals_[0], earlier_warps = total;
    for (int other = 1; other < warps; ++other) {
      if (other == rank / 32) earlier_warps = total;
      total = op(total, totals_[other]);
    }
    Before before{initial != nullptr ? *initial : own, initial != nullptr};
    finish(total, before, op, last...);
    if (rank >= 32) before.append(earlier_warps, op);
    if (warp.rank != 0) before.append(earlier_lanes, op);
    for (int i = 0; i < count; ++i) {
      const T item = in[i];
      if (!IsInclusive) out[i] = before.value;
      before.append(item, op);
      if (IsInclusive) out[i] = before.value;
    }
  }

  T* totals_;
};

}  // namespace cub
