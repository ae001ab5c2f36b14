// Reductions and scans within a warp, or within its parts of a power of two lanes.
#pragma once
#pragma GCC system_header

#include "../util_type.cuh"

namespace weft::detail::cuda {

/// The first `count` lanes of the caller's part of `Width` lanes.
template <unsigned Width> struct warp_part {
  static_assert(Width > 0 && Width <= 32 && (Width & (Width - 1)) == 0,
                "weft: a logical warp's size is a power of two up to 32");

  explicit warp_part(unsigned count = Width) : mask(~0U >> (32 - count) << (thread_rank() % 32 & -Width)) {}

  template <shuffle_mode Mode, class T> T exchange(const T& value, unsigned operand) const {
    return shuffle<Mode>(mask, value, operand, Width);
  }

  /// Combines the first `valid` values in order, for lane 0.
  template <class T, class Op> T reduce(T value, Op op, unsigned valid) const {
    for (unsigned distance = 1; distance < Width; distance *= 2) {
      const T later = exchange<shuffle_mode::down>(value, distance);
      if (rank + distance < valid) value = op(value, later);
    }
    return value;
  }

  template <class T, class Op> T scan(T value, Op op) const {
    for (unsigned distance = 1; distance < Width; distance *= 2) {
      const T earlier = exchange<shuffle_mode::up>(value, distance);
      if (rank >= distance) value = op(earlier, value);
    }
    return value;
  }

  unsigned mask, rank = thread_rank() % Width;
};

}  // namespace weft::detail::cuda

namespace cub {

template <class T, int Width = 32, int = 0> class WarpReduce {
 public:
  struct TempStorage {};
  explicit WarpReduce(TempStorage& /*storage*/) {}

  template <class Op> T Reduce(T value, Op op, int valid = Width) {
    return weft::detail::cuda::warp_part<Width>().reduce(value, op, valid);
  }
  T Sum(T value, int valid = Width) { return Reduce(value, cub::Sum(), valid); }
};

template <class T, int Width = 32, int = 0> class WarpScan {
  using shuffle_mode = weft::detail::shuffle_mode;

 public:
  struct TempStorage {};
  explicit WarpScan(TempStorage& /*storage*/) {}

  T Broadcast(T value, unsigned from) { return part_.template exchange<shuffle_mode::index>(value, from); }

  template <class Op> void InclusiveScan(T value, T& result, Op op) { result = part_.scan(value, op); }
  template <class Op> void InclusiveScan(T value, T& result, Op op, T& total) {
    InclusiveScan(value, result, op);
    total = Broadcast(result, Width - 1);
  }
  template <class Op> void ExclusiveScan(T value, T& result, T initial, Op op, T& total) {
    InclusiveScan(value, value, op, total);
    const T earlier = part_.template exchange<shuffle_mode::up>(value, 1);
    result = part_.rank == 0 ? initial : T(op(initial, earlier));
  }
  template <class Op> void ExclusiveScan(T value, T& result, T initial, Op op) {
    T total;
    ExclusiveScan(value, result, initial, op, total);
  }
  template <class... Total> void InclusiveSum(T value, T& result, Total&... total) {
    InclusiveScan(value, result, Sum(), total...);
  }
  template <class... Total> void ExclusiveSum(T value, T& result, Total&... total) {
    ExclusiveScan(value, result, T{}, Sum(), total...);
  }

 private:
  weft::detail::cuda::warp_part<Width> part_;
};

}  // namespace cub
