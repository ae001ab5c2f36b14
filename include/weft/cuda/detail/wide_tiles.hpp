// Cooperative groups' tiles of several warps, which meet in shared memory.
#pragma once
#pragma GCC system_header

#include "waiting.hpp"
#include "warps.hpp"

namespace weft::detail::cuda {

template <unsigned Size> class wide_tile {
 public:
  wide_tile(unsigned rank, unsigned count) : meta_rank_(rank), meta_size_(count) {}

  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return cuda::thread_rank() % Size; }
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

  static void sync() {
    builtin::scope_of_atomics(unsigned(scope::group));
    const unsigned goal = (__atomic_fetch_add(&arrivals(), 1, __ATOMIC_RELEASE) / Size + 1) * Size;
    wait_until<scope::group>([goal] {
      builtin::scope_of_atomics(unsigned(scope::group));
      return has_reached(__atomic_load_n(&arrivals(), __ATOMIC_ACQUIRE), goal);
    });
  }

  /// All threads must name the same source.
  template <class T> T shfl(T value, int from) const {
    return weft_fold(value, from % 32, from % Size / 32 + 1, [](T /*earlier*/, T last) { return last; });
  }
  int any(int predicate) const {
    return weft_fold(__any_sync(~0U, predicate), 0, Size / 32, [](int x, int y) { return x | y; });
  }
  int all(int predicate) const { return !any(!predicate); }

  /// Combines the values of one lane of each of the tile's first `warps` warps. The result for no warps is unspecified.
  template <class T, class Op> T weft_fold(T value, unsigned lane, unsigned warps, Op op) const {
    alignas(T) __shared__ unsigned char room[32 * sizeof(T)];
    T* const of_warp = reinterpret_cast<T*>(room) + cuda::thread_rank() / Size * (Size / 32);
    if (thread_rank() % 32 == lane) of_warp[thread_rank() / 32] = value;
    sync();
    value = of_warp[0];
    for (unsigned warp = 1; warp < warps; ++warp) value = op(value, of_warp[warp]);
    sync();
    return value;
  }

  template <class Parent> static void weft_prepare(const Parent& parent) {
    parent.sync();  // Some threads may still wait in an earlier tile of this size.
    if (thread_rank() == 0) arrivals() = 0;
    parent.sync();
  }

 private:
  static unsigned& arrivals() {
    __shared__ unsigned of_tile[1024 / Size];
    return of_tile[cuda::thread_rank() / Size];
  }

  unsigned meta_rank_, meta_size_;
};

}  // namespace weft::detail::cuda
