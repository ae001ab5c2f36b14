// Cooperative groups: the grid, the block, tiles of it, and the lanes that run together.
#pragma once
#pragma GCC system_header

#include "cuda_runtime.h"

#define _CG_HAS_GRID_GROUP

#ifdef __WEFT_CUDA__

#include "detail/wide_tiles.hpp"

namespace weft::detail::cuda {

/// The arrivals of all blocks add up to the top bit, so the last one flips that bit and leaves the others clear.
inline __device__ unsigned grid_arrivals;

inline void synchronise_grid() {
  constexpr unsigned phase = 1U << 31;
  __syncthreads();
  if (thread_rank() == 0) {
    const bool is_first = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
    const unsigned share = is_first ? phase - (gridDim.x * gridDim.y * gridDim.z - 1) : 1;
    const unsigned before = __atomic_fetch_add(&grid_arrivals, share, __ATOMIC_RELEASE);
    while (((__atomic_load_n(&grid_arrivals, __ATOMIC_ACQUIRE) ^ before) & phase) == 0) {
    }
  }
  __syncthreads();
}

}  // namespace weft::detail::cuda

namespace cooperative_groups {

/// A block, or some lanes of a warp.
class thread_group {
 public:
  /// A mask of 0 stands for the block.
  explicit thread_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
      : mask_(lanes), meta_rank_(rank), meta_size_(count) {}

  unsigned size() const { return mask_ == 0 ? weft::detail::cuda::block_threads() : __popc(mask_); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const {
    const unsigned in_block = weft::detail::cuda::thread_rank();
    return mask_ == 0 ? in_block : __popc(mask_ & ((1U << in_block % 32) - 1));
  }
  void sync() const { mask_ == 0 ? __syncthreads() : __syncwarp(mask_); }
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }
  unsigned weft_mask() const { return mask_; }

 private:
  unsigned mask_, meta_rank_, meta_size_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(0) {}

  static unsigned size() { return weft::detail::cuda::block_threads(); }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return weft::detail::cuda::thread_rank(); }
  static void sync() { __syncthreads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class grid_group {
 public:
  static bool is_valid() { return true; }
  static void sync() { weft::detail::cuda::synchronise_grid(); }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
};

/// Any lanes of one warp. Masks that it returns have one bit for each rank.
class coalesced_group : public thread_group {
 public:
  using thread_group::thread_group;

  void sync() const { __syncwarp(weft_mask()); }
  template <class T> T shfl(T value, unsigned from) const {
    using namespace weft::detail::cuda;
    return shuffle<weft::detail::shuffle_mode::index>(weft_mask(), value, lane_of_rank(weft_mask(), from % size()), 32);
  }
  template <class T> T shfl_up(T value, unsigned distance) const {
    return shfl(value, thread_rank() >= distance ? thread_rank() - distance : thread_rank());
  }
  template <class T> T shfl_down(T value, unsigned distance) const {
    return shfl(value, distance < size() - thread_rank() ? thread_rank() + distance : thread_rank());
  }
  int any(int predicate) const { return __any_sync(weft_mask(), predicate); }
  int all(int predicate) const { return __all_sync(weft_mask(), predicate); }
  unsigned ballot(int predicate) const { return by_rank(__ballot_sync(weft_mask(), predicate)); }
  template <class T> unsigned match_any(T value) const { return by_rank(__match_any_sync(weft_mask(), value)); }

 private:
  unsigned by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    for (; lanes != 0; lanes &= lanes - 1) ranks |= 1U << __popc(weft_mask() & ((lanes & -lanes) - 1));
    return ranks;
  }
};

/// A tile within one warp.
template <unsigned Size> class narrow_tile : public thread_group {
  template <weft::detail::shuffle_mode Mode, class T> T exchange(T value, unsigned operand) const {
    return weft::detail::cuda::shuffle<Mode>(lanes(), value, operand, Size);
  }
  static unsigned first_lane() { return Size == 32 ? 0 : thread_block::thread_rank() % 32 / Size * Size; }

 public:
  narrow_tile(unsigned rank, unsigned count) : thread_group(lanes(), rank, count) {}

  static unsigned lanes() { return ~0U >> (32 - Size) << first_lane(); }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  static void sync() { __syncwarp(lanes()); }

  template <class T> T shfl(T value, int from) const {
    return exchange<weft::detail::shuffle_mode::index>(value, from);
  }
  template <class T> T shfl_up(T value, unsigned distance) const {
    return exchange<weft::detail::shuffle_mode::up>(value, distance);
  }
  template <class T> T shfl_down(T value, unsigned distance) const {
    return exchange<weft::detail::shuffle_mode::down>(value, distance);
  }
  template <class T> T shfl_xor(T value, unsigned bits) const {
    return exchange<weft::detail::shuffle_mode::butterfly>(value, bits);
  }
  int any(int predicate) const { return __any_sync(lanes(), predicate); }
  int all(int predicate) const { return __all_sync(lanes(), predicate); }
  unsigned ballot(int predicate) const { return __ballot_sync(lanes(), predicate) >> first_lane(); }
  template <class T> unsigned match_any(T value) const { return __match_any_sync(lanes(), value) >> first_lane(); }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void>
    : public std::conditional_t<Size <= 32, narrow_tile<Size>, weft::detail::cuda::wide_tile<Size>> {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "weft: a tile's size is a power of two up to 1024");
  using base = std::conditional_t<Size <= 32, narrow_tile<Size>, weft::detail::cuda::wide_tile<Size>>;

 public:
  using base::base;
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

inline grid_group this_grid() { return {}; }
inline thread_block this_thread_block() { return {}; }
/// Wide tiles have shared memory of their own.
template <unsigned MaxThreads = 1024> struct block_tile_memory {};
template <unsigned MaxThreads> thread_block this_thread_block(block_tile_memory<MaxThreads>& /*room*/) { return {}; }
inline thread_block_tile<1> this_thread() { return {thread_block::thread_rank(), thread_block::size()}; }
inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned Size, class Parent> thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  if constexpr (Size > 32) thread_block_tile<Size>::weft_prepare(parent);
  return {(unsigned)parent.thread_rank() / Size, ((unsigned)parent.size() + Size - 1) / Size};
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32) weft::detail::builtin::fail("a tile has 1 to 32 threads", nullptr);
  const unsigned tile = parent.thread_rank() / size;
  const unsigned all = parent.weft_mask() != 0 ? parent.weft_mask() : ~0U;
  const unsigned first = parent.weft_mask() != 0 ? tile * size : tile * size % 32;
  const unsigned last = weft::detail::cuda::lane_of_rank(all, umin(first + size, __popc(all)) - 1);
  return coalesced_group(all & ~0U << weft::detail::cuda::lane_of_rank(all, first) & ~0U >> (31 - last), tile,
                         (parent.size() + size - 1) / size);
}

template <class Group> coalesced_group binary_partition(const Group& parent, bool side) {
  const unsigned chosen = __ballot_sync(parent.weft_mask(), side), others = __ballot_sync(parent.weft_mask(), !side);
  return coalesced_group(side ? chosen : others, side, 2);
}

template <class Group, class Label> coalesced_group labeled_partition(const Group& parent, Label label) {
  const unsigned alike = __match_any_sync(parent.weft_mask(), label);
  const unsigned first = alike & -alike;
  const unsigned leaders = __ballot_sync(parent.weft_mask(), first == 1U << thread_block::thread_rank() % 32);
  return coalesced_group(alike, __popc(leaders & (first - 1)), __popc(leaders));
}

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }

#define WEFT_CUDA_OPERATION(name, ...)                   \
  template <class T> struct name {                       \
    T operator()(T x, T y) const { return __VA_ARGS__; } \
  };
WEFT_CUDA_OPERATION(plus, x + y)
WEFT_CUDA_OPERATION(less, y < x ? y : x)
WEFT_CUDA_OPERATION(greater, x < y ? y : x)
WEFT_CUDA_OPERATION(bit_and, (x & y))
WEFT_CUDA_OPERATION(bit_or, x | y)
WEFT_CUDA_OPERATION(bit_xor, x ^ y)
#undef WEFT_CUDA_OPERATION

template <unsigned Size, class T, class Op> T reduce(const narrow_tile<Size>& tile, T value, Op op) {
  // The two halves combine their values in the same order, so that all lanes get one result.
  for (unsigned bit = Size / 2; bit != 0; bit /= 2) {
    const T other = tile.shfl_xor(value, bit);
    const bool is_upper = (tile.thread_rank() & bit) != 0;
    value = op(is_upper ? other : value, is_upper ? value : other);
  }
  return value;
}
template <unsigned Size, class T, class Op> T reduce(const weft::detail::cuda::wide_tile<Size>& tile, T value, Op op) {
  return tile.weft_fold(reduce(narrow_tile<32>(0, 1), value, op), 0, Size / 32, op);
}
template <class T, class Op> T reduce(const coalesced_group& group, T value, Op op) {
  return weft::detail::cuda::reduce_lanes(group.weft_mask(), value, op);
}

template <class Group, class T, class Op = plus<T>> T inclusive_scan(const Group& group, T value, Op op = {}) {
  if constexpr (std::is_base_of_v<thread_group, Group>) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
      const T earlier = group.shfl_up(value, distance);
      if (group.thread_rank() >= distance) value = op(earlier, value);
    }
    return value;
  } else {
    value = inclusive_scan(narrow_tile<32>(0, 1), value, op);
    const T earlier = group.weft_fold(value, 31, group.thread_rank() / 32, op);
    return group.thread_rank() < 32 ? value : op(earlier, value);
  }
}
template <class Group, class T, class Op = plus<T>> T exclusive_scan(const Group& group, T value, Op op = {}) {
  value = inclusive_scan(group, value, op);
  if constexpr (std::is_base_of_v<thread_group, Group>) {
    value = group.shfl_up(value, 1);
  } else {
    const T in_warp = narrow_tile<32>(0, 1).shfl_up(value, 1);
    const T across = group.weft_fold(value, 31, group.thread_rank() / 32, [](T /*earlier*/, T last) { return last; });
    value = group.thread_rank() % 32 == 0 ? across : in_warp;
  }
  return group.thread_rank() == 0 ? T{} : value;
}

/// Calls `function` in one thread of the group.
template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

}  // namespace cooperative_groups

#endif
