// Warp functions. A kernel that calls one has subgroups of 32 on every device.
#pragma once
#pragma GCC system_header

#include "threads.hpp"

#include <type_traits>

namespace weft::detail::cuda {

inline unsigned lane() {
  builtin::fixed_subgroup_size(32);
  return builtin::subgroup_lane();
}

template <shuffle_mode Mode> unsigned shuffle_word(unsigned mask, unsigned word, unsigned operand, unsigned width) {
  if (WEFT_CUDA_IS_NATIVE) {
    constexpr const char* text = Mode == shuffle_mode::index  ? "shfl.sync.idx.b32 %0, %1, %2, %3, %4;"
                                 : Mode == shuffle_mode::up   ? "shfl.sync.up.b32 %0, %1, %2, %3, %4;"
                                 : Mode == shuffle_mode::down ? "shfl.sync.down.b32 %0, %1, %2, %3, %4;"
                                                              : "shfl.sync.bfly.b32 %0, %1, %2, %3, %4;";
    unsigned received;
    ptx(text, "=r,r,r,r,r", received, word, operand, (32 - width) << 8 | (Mode == shuffle_mode::up ? 0 : 31), mask);
    return received;
  }
  // As on a card, only the low five bits of the operand count, and a lane outside the segment gives the own word.
  const unsigned own = lane(), step = operand & 31, first = own & -width, last = first + width - 1;
  const unsigned source = Mode == shuffle_mode::index  ? first | (step & (width - 1))
                          : Mode == shuffle_mode::up   ? (own - first >= step ? own - step : own)
                          : Mode == shuffle_mode::down ? (own + step <= last ? own + step : own)
                                                       : ((own ^ step) <= last ? own ^ step : own);
  // Programs name the whole warp while its segments go different ways, which works on a card.
  const bool stays_in_segment = width < 32 && (Mode != shuffle_mode::butterfly || step < width);
  const unsigned received = builtin::masked_shuffle(word, source, static_cast<unsigned>(shuffle_mode::index),
                                                    stays_in_segment ? mask & ((1U << width) - 1) << first : mask);
  // Reductions add what they get from a lane outside the mask, which on a card is nearly always zero.
  return (mask >> source & 1) != 0 ? received : 0;
}

template <shuffle_mode Mode, class T> T shuffle(unsigned mask, T value, unsigned operand, unsigned width) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, (const void*)__builtin_addressof(value), sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = shuffle_word<Mode>(mask, word, operand, width);
  __builtin_memcpy((void*)__builtin_addressof(value), words, sizeof(T));
  return value;
}

/// CUDA has overloads for `int` and the wider numbers, so a narrower integer comes back as `int`.
template <class T>
using shuffled = std::conditional_t<(std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) < 4, int, T>;

/// Returns the position of the set bit of `mask` that has `rank` others below it.
inline unsigned lane_of_rank(unsigned mask, unsigned rank) {
  unsigned found = 0;
  for (unsigned step = 16; step != 0; step /= 2)
    if ((unsigned)__builtin_popcount(mask & ((1U << (found + step)) - 1)) <= rank) found += step;
  return found;
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_SHUFFLE(name, mode, Operand)                                                                       \
  template <class T> weft::detail::cuda::shuffled<T> name(unsigned mask, T value, Operand operand, int width = 32) { \
    return weft::detail::cuda::shuffle<weft::detail::shuffle_mode::mode, weft::detail::cuda::shuffled<T>>(           \
        mask, value, operand, width);                                                                                \
  }
WEFT_CUDA_SHUFFLE(__shfl_sync, index, int)
WEFT_CUDA_SHUFFLE(__shfl_up_sync, up, unsigned)
WEFT_CUDA_SHUFFLE(__shfl_down_sync, down, unsigned)
WEFT_CUDA_SHUFFLE(__shfl_xor_sync, butterfly, int)
#undef WEFT_CUDA_SHUFFLE

inline void __syncwarp(unsigned mask = ~0U) {
  if (WEFT_CUDA_IS_NATIVE) return weft::detail::cuda::ptx("bar.warp.sync %0;", "r,memory", mask);
  weft::detail::builtin::fixed_subgroup_size(32);
  weft::detail::builtin::masked_barrier(mask);
}

inline unsigned __activemask() {
  unsigned lanes;
  if (WEFT_CUDA_IS_NATIVE) return weft::detail::cuda::ptx("activemask.b32 %0;", "=r", lanes), lanes;
  weft::detail::builtin::fixed_subgroup_size(32);
  return weft::detail::builtin::masked_ballot(true, 0);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  if (WEFT_CUDA_IS_NATIVE) {
    unsigned votes;
    weft::detail::cuda::ptx("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }", "=r,r,r", votes,
                            predicate, mask);
    return votes;
  }
  weft::detail::builtin::fixed_subgroup_size(32);
  return weft::detail::builtin::masked_ballot(predicate != 0, mask) & mask;
}
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate == 0) == 0; }
inline int __uni_sync(unsigned mask, int predicate) {
  const int all = __all_sync(mask, predicate);
  return all | !__any_sync(mask, predicate);
}

template <class T> unsigned __match_any_sync(unsigned mask, T given) {
  const weft::detail::cuda::shuffled<T> value = given;
  const auto bits = __builtin_bit_cast(std::conditional_t<sizeof value == 4, unsigned, unsigned long long>, value);
  unsigned same = 0;
  if (weft::on(weft::target::cuda, 700)) {
    sizeof bits == 4
        ? weft::detail::cuda::ptx("match.any.sync.b32 %0, %1, %2;", "=r,r,r", same, (unsigned)bits, mask)
        : weft::detail::cuda::ptx("match.any.sync.b64 %0, %1, %2;", "=r,l,r", same, (unsigned long long)bits, mask);
    return same;
  }
  for (unsigned left = __ballot_sync(mask, 1); left != 0;) {
    const bool is_equal = __shfl_sync(mask, bits, __builtin_ctz(left)) == bits;
    const unsigned equal = __ballot_sync(mask, is_equal);
    if (is_equal) same = equal;
    left &= ~equal;
  }
  return same;
}

template <class T> unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  const unsigned present = __ballot_sync(mask, 1);
  *all_match = __match_any_sync(mask, value) == present;
  return *all_match ? mask : 0;
}

namespace weft::detail::cuda {

/// Combines the values of the lanes of `mask` up to the caller's. All lanes of the mask must be running.
template <class T, class Op> T scan_lanes(unsigned mask, T value, Op op) {
  const unsigned rank = __builtin_popcount(mask & ((1U << lane()) - 1));
  for (unsigned distance = 1; distance < (unsigned)__builtin_popcount(mask); distance *= 2) {
    const T earlier =
        shuffle<shuffle_mode::index>(mask, value, lane_of_rank(mask, rank >= distance ? rank - distance : rank), 32);
    if (rank >= distance) value = op(earlier, value);
  }
  return value;
}

template <class T, class Op> T reduce_lanes(unsigned mask, T value, Op op) {
  const unsigned present = __ballot_sync(mask, 1);
  return shuffle<shuffle_mode::index>(present, scan_lanes(present, value, op), 31 - __builtin_clz(present), 32);
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_REDUCTION(T, name, type, combined)                                                \
  inline T __reduce_##name##_sync(unsigned mask, T value) {                                         \
    if (!weft::on(weft::target::cuda, 800))                                                         \
      return weft::detail::cuda::reduce_lanes(mask, value, [](T a, T b) -> T { return combined; }); \
    weft::detail::cuda::ptx("redux.sync." #name "." #type " %0, %0, %1;", "+r,r", value, mask);     \
    return value;                                                                                   \
  }
WEFT_CUDA_REDUCTION(int, add, s32, (unsigned)a + b)
WEFT_CUDA_REDUCTION(int, min, s32, a < b ? a : b)
WEFT_CUDA_REDUCTION(int, max, s32, a < b ? b : a)
WEFT_CUDA_REDUCTION(unsigned, add, u32, a + b)
WEFT_CUDA_REDUCTION(unsigned, min, u32, a < b ? a : b)
WEFT_CUDA_REDUCTION(unsigned, max, u32, a < b ? b : a)
WEFT_CUDA_REDUCTION(unsigned, and, b32, (a & b))
WEFT_CUDA_REDUCTION(unsigned, or, b32, a | b)
WEFT_CUDA_REDUCTION(unsigned, xor, b32, a ^ b)
#undef WEFT_CUDA_REDUCTION

// The functions from before Volta take whichever lanes run together.
template <class T> auto __shfl(T value, int from, int width = 32) {
  return __shfl_sync(__activemask(), value, from, width);
}
template <class T> auto __shfl_up(T value, unsigned distance, int width = 32) {
  return __shfl_up_sync(__activemask(), value, distance, width);
}
template <class T> auto __shfl_down(T value, unsigned distance, int width = 32) {
  return __shfl_down_sync(__activemask(), value, distance, width);
}
template <class T> auto __shfl_xor(T value, int bits, int width = 32) {
  return __shfl_xor_sync(__activemask(), value, bits, width);
}
inline unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
inline int __any(int predicate) { return __ballot(predicate) != 0; }
inline int __all(int predicate) { return __ballot(predicate == 0) == 0; }
