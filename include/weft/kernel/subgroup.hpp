// Subgroups: consecutive runs of a group's threads that exchange values without memory.
//
// Every thread of the subgroup must reach each collective. Operators need only be associative.
#pragma once

#include <weft/host/ranges.hpp>
#include <weft/kernel/assembly.hpp>
#include <weft/kernel/index.hpp>
#include <weft/kernel/markers.hpp>
#include <weft/kernel/reflection.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

namespace weft::subgroup {

/// The width: a power of two up to 64. The last subgroup of a group may hold fewer threads.
inline std::uint32_t size() { return detail::marker::subgroup_size(); }
inline std::uint32_t lane() { return detail::marker::subgroup_lane(); }
inline std::uint32_t id() { return group::rank() / size(); }
inline std::uint32_t count() { return (group::size() + size() - 1) / size(); }

}  // namespace weft::subgroup

namespace weft::detail {

/// Lanes that hold no thread may be among them.
inline std::uint64_t lanes_with_same_bit(std::uint32_t bit) {
  if (on(target::cuda)) {
    // LLVM would turn the predicate back into arithmetic, at twice the cost.
    std::uint32_t same = 0;
    assembly<target::cuda>(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }", "=r,r",
        same, bit);
    return same;
  }
  const std::uint64_t votes = marker::ballot(bit != 0);
  return bit != 0 ? votes : ~votes;
}

/// Assignment that also serves types with const members.
template <class T> void overwrite(T& object, const std::type_identity_t<T>& value) {
  ::new (static_cast<void*>(&object)) T(value);
}

/// Passes each 32 bits of a value through `exchange`, in order.
template <class T, class Exchange> T map_words(T value, Exchange exchange) {
  static_assert(device_copyable<T>,
                "weft: a value that threads exchange must be trivially copy-constructible and destructible");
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
    return marker::shuffle(word, operand, static_cast<std::uint32_t>(Mode));
  });
}

/// How many lanes of this subgroup hold a thread.
inline std::uint32_t live_lanes() {
  if (group::size() % subgroup::size() == 0) return subgroup::size();
  const std::uint32_t left = group::size() - subgroup::id() * subgroup::size();
  return left < subgroup::size() ? left : subgroup::size();
}

/// Leaves in lane 0 the first `lanes` values, combined in order.
template <class T, class Op> T reduce_to_first_lane(T value, std::uint32_t lanes, Op& op) {
  for (std::uint32_t distance = 1; distance < subgroup::size(); distance *= 2) {
    const T later = shuffle<shuffle_mode::down>(value, distance);
    if (subgroup::lane() + distance < lanes) overwrite(value, op(value, later));
  }
  return value;
}

}  // namespace weft::detail

namespace weft::subgroup {

/// The value of lane `from`, modulo `size()`.
template <class T> T shuffle(const T& value, std::uint32_t from) {
  return detail::shuffle<detail::shuffle_mode::index>(value, from);
}

/// The value from `distance` lanes below, above, or at `lane() ^ bits`. Its own if there is no such thread.
template <class T> T shuffle_up(const T& value, std::uint32_t distance) {
  const T other = detail::shuffle<detail::shuffle_mode::up>(value, distance);
  return distance <= lane() ? other : value;
}

template <class T> T shuffle_down(const T& value, std::uint32_t distance) {
  const T other = detail::shuffle<detail::shuffle_mode::down>(value, distance);
  return distance < detail::live_lanes() - lane() ? other : value;
}

template <class T> T shuffle_xor(const T& value, std::uint32_t bits) {
  const T other = detail::shuffle<detail::shuffle_mode::butterfly>(value, bits);
  return (lane() ^ bits) < detail::live_lanes() ? other : value;
}

/// The value of lane `from`, which is the same in all lanes.
template <class T> T broadcast(const T& value, std::uint32_t from = 0) { return subgroup::shuffle(value, from); }

/// Waits for the whole subgroup, and orders its accesses to shared and global memory. No other collective does.
inline void barrier() { detail::marker::subgroup_barrier(); }

/// Bit n is lane n's flag.
inline std::uint64_t ballot(bool flag) { return detail::marker::ballot(flag); }
inline bool any(bool flag) { return ballot(flag) != 0; }
inline bool all(bool flag) { return ballot(!flag) == 0; }

/// This lane, and those whose value is `==` to its own. It takes a turn for each distinct value.
template <class T> std::uint64_t match(const T& value) {
  std::uint64_t mine = 0;
  for (std::uint64_t left = ballot(true); left != 0;) {
    const std::uint32_t first = std::countr_zero(left);
    const T wanted = subgroup::shuffle(value, first);
    const bool is_equal = mine == 0 && (lane() == first || wanted == value);
    const std::uint64_t equal = ballot(is_equal);
    if (is_equal) mine = equal;
    left &= ~equal;
  }
  return mine;
}

/// The lanes whose keys have the same lowest `Bits` bits as this one's. It takes a ballot for each bit.
template <int Bits> std::uint64_t match_bits(std::uint32_t key) {
  static_assert(Bits >= 0 && Bits <= 32, "weft: a key has at most 32 bits");
  std::uint64_t equal = ballot(true);
  [&]<int... Bit>(std::integer_sequence<int, Bit...>) {
    ((equal &= detail::lanes_with_same_bit(key & 1U << Bit)), ...);
  }(std::make_integer_sequence<int, Bits>{});
  return equal;
}

/// All lanes' values combined in lane order, given to every lane.
template <class T, class Op> T reduce(T value, Op op) {
  return shuffle(detail::reduce_to_first_lane(value, detail::live_lanes(), op), 0);
}

/// The values of lanes 0 to this one, combined.
template <class T, class Op> T inclusive_scan(T value, Op op) {
  for (std::uint32_t distance = 1; distance < size(); distance *= 2) {
    const T earlier = detail::shuffle<detail::shuffle_mode::up>(value, distance);
    if (lane() >= distance) detail::overwrite(value, op(earlier, value));
  }
  return value;
}

/// `init` and the values of the lanes before this one, combined.
template <class T, class Op> T exclusive_scan(T value, std::type_identity_t<T> init, Op op) {
  const T earlier = detail::shuffle<detail::shuffle_mode::up>(inclusive_scan(value, op), 1);
  return lane() == 0 ? init : T(op(init, earlier));
}

}  // namespace weft::subgroup
