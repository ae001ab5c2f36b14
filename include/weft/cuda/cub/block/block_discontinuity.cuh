// Flags for the items of a block that start or end a run.
#pragma once
#pragma GCC system_header

#include "../util_type.cuh"

namespace cub {

/// The block's first item is a head and its last a tail, unless an item is given to go before or after them.
template <class T, int X, int Y = 1, int Z = 1, int = 0> class BlockDiscontinuity {
 public:
  struct TempStorage : Uninitialized<T[X * Y * Z]> {};
  explicit BlockDiscontinuity(TempStorage& storage) : edges_(storage.Alias()) {}

  template <int Items, class Flag, class Differ, class... Outside>
  void FlagHeads(Flag (&flags)[Items], T (&in)[Items], Differ differ, Outside... before) {
    edges_[rank_] = in[Items - 1];
    __syncthreads();
    for (int i = 1; i < Items; ++i) flags[i] = differ(in[i - 1], in[i]);
    flags[0] = rank_ != 0 ? differ(edges_[rank_ - 1], in[0]) : (differ(T(before), in[0]) && ...);
  }
  template <int Items, class Flag, class Differ, class... Outside>
  void FlagTails(Flag (&flags)[Items], T (&in)[Items], Differ differ, Outside... after) {
    constexpr int last = Items - 1;
    edges_[rank_] = in[0];
    __syncthreads();
    for (int i = 0; i < last; ++i) flags[i] = differ(in[i], in[i + 1]);
    flags[last] = rank_ != X * Y * Z - 1 ? differ(in[last], edges_[rank_ + 1]) : (differ(in[last], T(after)) && ...);
  }

 private:
  T* edges_;
  int rank_ = weft::detail::cuda::thread_rank();
};

}  // namespace cub
