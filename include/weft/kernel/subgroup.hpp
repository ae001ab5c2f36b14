// Subgroups: sets of consecutive threads of a group that exchange values without using memory.
//
// A thread that has returned takes no part in a collective. Operators need only be associative.
#pragma once

#include <weft/host/ranges.hpp>
#include <weft/kernel/assembly.hpp>
#include <weft/kernel/builtins.hpp>
#include <weft/kernel/index.hpp>
#include <weft/kernel/reflection.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

namespace weft::subgroup {

/// Returns the width of a subgroup, which is a power of two up to 64. The last subgroup of a group may hold fewer
/// threads.
inline std::uint32_t size() { return detail::builtin::subgroup_size(); }
/// Returns this thread's index in its subgroup.
inline std::uint32_t lane() { return detail::builtin::subgroup_lane(); }
/// Returns the index of this thread's subgroup in its group.
inline std::uint32_t id() { return detail::builtin::subgroup_uniform(group::rank() / size()); }
/// Returns the number of subgroups in a group.
inline std::uint32_t count() { return (group::size() + size() - 1) / size(); }

}  // namespace weft::subgroup

namespace weft::detail {

/// Returns the lanes in which `bit` is zero or non-zero as it is in this lane. The result may include lanes that take
/// no part.
inline std::uint64_t lanes_with_same_bit(std::uint32_t bit) {
  if (on(target::cuda) && subgroup::size() == 32 && builtin::subgroup_is_whole()) {
    // LLVM would turn the predicate back into arithmetic, at twice the cost.
    std::uint32_t same = 0;
    assembly<target::cuda>(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }", "=r,r",
        same, bit);
    return same;
  }
  const std::uint64_t votes = builtin::ballot(bit != 0);
  return bit != 0 ? votes : ~votes;
}

/// Assigns to an object by constructing it again, which also works for types with const members.
template <class T> void overwrite(T& object, const std::type_identity_t<T>& value) {
  ::new (static_cast<void*>(&object)) T(value);
}

/// Passes each 32 bits of a value through `exchange`, in order.
template <class T, class Exchange> T map_words(T value, Exchange exchange) {
  static_assert(device_copyable<T>, "weft: a value that threads exchange must be copyable as bytes");
  constexpr std::size_t count = (sizeof(T) + 3) / 4;
  std::uint32_t words[count] = {};
  std::memcpy(words, static_cast<const void*>(&value), sizeof(T));
  [&]<std::size_t... Word>(std::index_sequence<Word...>) {
    ((words[Word] = exchange(words[Word])), ...);
  }(std::make_index_sequence<count>{});
  std::memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <shuffle_mode Mode, class T> T shuffle(const T& value, std::uint32_t operand) {
  return map_words(value, [operand](std::uint32_t word) {
    return builtin::shuffle(word, operand, static_cast<std::uint32_t>(Mode));
  });
}

/// How many lanes of this subgroup hold a thread.
inline std::uint32_t existing_lanes() {
  if (group::size() % subgroup::size() == 0) return subgroup::size();
  const std::uint32_t left = group::size() - subgroup::id() * subgroup::size();
  return left < subgroup::size() ? left : subgroup::size();
}

/// Whether no thread of this subgroup has returned. The compiler proves this for most kernels, and then drops the code
/// for a partial subgroup.
inline bool is_whole_subgroup() {
  return builtin::subgroup_is_whole() ||
         (on(target::check) && std::cmp_equal(std::popcount(builtin::ballot(true)), existing_lanes()));
}

/// Whether the thread of an existing lane is still running.
inline bool takes_part(std::uint32_t lane) {
  return is_whole_subgroup() || (builtin::ballot(true) >> lane % 64 & 1) != 0;
}

/// The number of the highest bit that is set, or 0 if none is.
inline std::uint32_t highest_lane(std::uint64_t lanes) { return 63 - std::countl_zero(lanes | 1); }

/// The last lane whose thread is still running.
inline std::uint32_t last_lane() {
  return is_whole_subgroup() ? existing_lanes() - 1 : highest_lane(builtin::ballot(true));
}

/// Replaces `value` with that of the nearest running thread below this one, and says whether there is one.
template <class T> bool take_from_previous_lane(T& value) {
  if (is_whole_subgroup()) {
    overwrite(value, shuffle<shuffle_mode::up>(value, 1));
    return subgroup::lane() != 0;
  }
  const std::uint64_t below = builtin::ballot(true) & ((std::uint64_t{1} << subgroup::lane()) - 1);
  overwrite(value, shuffle<shuffle_mode::index>(value, highest_lane(below)));
  return below != 0;
}

/// Scans any set of running lanes inclusively, by Sklansky's method: in each round, the upper half of a block of lanes
/// adds the total of the lower half, which that half's last running lane holds.
template <class T, class Op> T scan_running_lanes(T value, Op& op) {
  const std::uint64_t running = builtin::ballot(true);
#pragma GCC unroll 1
  for (std::uint32_t half = 1; half < subgroup::size(); half *= 2) {
    const std::uint32_t start = subgroup::lane() & -(2 * half);
    const std::uint32_t lower = static_cast<std::uint32_t>(running >> start) & ~0U >> (32 - half);
    const T earlier = shuffle<shuffle_mode::index>(value, start + 31 - std::countl_zero(lower | 1));
    if ((subgroup::lane() & half) != 0 && lower != 0) overwrite(value, op(earlier, value));
  }
  return value;
}

/// Combines the values of the first `lanes` lanes in order, and returns the result to lane 0.
template <class T, class Op> T reduce_to_first_lane(T value, std::uint32_t lanes, Op& op) {
  for (std::uint32_t distance = 1; distance < subgroup::size(); distance *= 2) {
    const T later = shuffle<shuffle_mode::down>(value, distance);
    if (subgroup::lane() + distance < lanes) overwrite(value, op(value, later));
  }
  return value;
}

/// Combines the subgroup's values in order into the `value` of one lane, and returns the index of that lane.
template <class T, class Op> std::uint32_t reduce_to_one_lane(T& value, Op& op) {
  if (is_whole_subgroup()) {
    overwrite(value, reduce_to_first_lane(value, existing_lanes(), op));
    return 0;
  }
  overwrite(value, scan_running_lanes(value, op));
  return highest_lane(builtin::ballot(true));
}

}  // namespace weft::detail

namespace weft::subgroup {

/// Returns the value of lane `from`, modulo `size()`, or the caller's own value if there is no such thread.
template <class T> T shuffle(const T& value, std::uint32_t from) {
  const T other = detail::shuffle<detail::shuffle_mode::index>(value, from);
  const std::uint32_t source = from & (size() - 1);
  return detail::takes_part(source) && (source == 0 || group::size() % size() == 0 || source < detail::existing_lanes())
             ? other
             : value;
}

/// Returns the value of the lane `distance` below, or the caller's own value if there is no such thread.
template <class T> T shuffle_up(const T& value, std::uint32_t distance) {
  const T other = detail::shuffle<detail::shuffle_mode::up>(value, distance);
  return detail::takes_part(lane() - distance) && distance <= lane() ? other : value;
}

/// Returns the value of the lane `distance` above, or the caller's own value if there is no such thread.
template <class T> T shuffle_down(const T& value, std::uint32_t distance) {
  const T other = detail::shuffle<detail::shuffle_mode::down>(value, distance);
  return detail::takes_part(lane() + distance) && distance < detail::existing_lanes() - lane() ? other : value;
}

/// Returns the value of lane `lane() ^ bits`, or the caller's own value if there is no such thread.
template <class T> T shuffle_xor(const T& value, std::uint32_t bits) {
  const T other = detail::shuffle<detail::shuffle_mode::butterfly>(value, bits);
  return detail::takes_part(lane() ^ bits) && (lane() ^ bits) < detail::existing_lanes() ? other : value;
}

/// Returns the value of lane `from`, which must be the same in all lanes.
template <class T> T broadcast(const T& value, std::uint32_t from = 0) { return subgroup::shuffle(value, from); }

/// Waits for all threads of the subgroup, and orders their accesses to shared and global memory. No other subgroup
/// collective orders memory.
inline void barrier() { detail::builtin::subgroup_barrier(); }

/// Returns a mask in which bit `n` is the flag of lane `n`.
inline std::uint64_t ballot(bool flag) { return detail::builtin::ballot(flag); }
/// Returns whether the flag of any lane is set.
inline bool any(bool flag) { return ballot(flag) != 0; }
/// Returns whether the flags of all lanes are set.
inline bool all(bool flag) { return ballot(!flag) == 0; }

/// Returns the mask of this lane and all lanes whose value is `==` to its own. It takes one iteration for each distinct
/// value.
template <class T> std::uint64_t match(const T& value) {
  std::uint64_t mine = 0;
  for (std::uint64_t left = ballot(true); left != 0;) {
    const std::uint32_t first = std::countr_zero(left);
    const T wanted = detail::shuffle<detail::shuffle_mode::index>(value, first);
    const bool is_equal = mine == 0 && (lane() == first || wanted == value);
    const std::uint64_t equal = ballot(is_equal);
    if (is_equal) mine = equal;
    left &= ~equal;
  }
  return mine;
}

/// Returns the mask of the lanes whose keys have the same lowest `Bits` bits as this lane's key. It takes one ballot
/// for each bit.
template <int Bits> std::uint64_t match_bits(std::uint32_t key) {
  static_assert(Bits >= 0 && Bits <= 32, "weft: a key has at most 32 bits");
  std::uint64_t equal = ballot(true);
  [&]<int... Bit>(std::integer_sequence<int, Bit...>) {
    ((equal &= detail::lanes_with_same_bit(key & 1U << Bit)), ...);
  }(std::make_integer_sequence<int, Bits>{});
  return equal;
}

/// Combines the values of all lanes in lane order, and returns the result to every lane.
template <class T, class Op> T reduce(T value, Op op) {
  const std::uint32_t holder = detail::reduce_to_one_lane(value, op);
  return detail::shuffle<detail::shuffle_mode::index>(value, holder);
}

/// Returns the values of the lanes from 0 to this lane combined in order.
template <class T, class Op> T inclusive_scan(T value, Op op) {
  if (!detail::is_whole_subgroup()) return detail::scan_running_lanes(value, op);
  for (std::uint32_t distance = 1; distance < size(); distance *= 2) {
    const T earlier = detail::shuffle<detail::shuffle_mode::up>(value, distance);
    if (lane() >= distance) detail::overwrite(value, op(earlier, value));
  }
  return value;
}

/// Returns `init` and the values of the lanes before this one combined in order.
template <class T, class Op> T exclusive_scan(T value, std::type_identity_t<T> init, Op op) {
  T earlier = inclusive_scan(value, op);
  return detail::take_from_previous_lane(earlier) ? T(op(init, earlier)) : init;
}

}  // namespace weft::subgroup
