// Subgroups: consecutive runs of a group's threads that exchange values without memory.
//
// Every thread of the subgroup must reach each collective. Operators need only be associative.
#pragma once

#include <weft/kernel/index.hpp>
#include <weft/kernel/markers.hpp>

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

/// Assignment that also serves types with const members.
template <class T> void overwrite(T& object, const std::type_identity_t<T>& value) {
  ::new (static_cast<void*>(&object)) T(value);
}

template <class T, std::size_t... Word>
T shuffle_words(T value, std::uint32_t operand, shuffle_mode mode, std::index_sequence<Word...>) {
  std::uint32_t words[sizeof...(Word)] = {};
  std::memcpy(words, static_cast<const void*>(&value), sizeof(T));
  ((words[Word] = marker::shuffle(words[Word], operand, static_cast<std::uint32_t>(mode))), ...);
  std::memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <shuffle_mode Mode, class T> T shuffle(const T& value, std::uint32_t operand) {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "weft: a value that threads exchange must be trivially copy-constructible and destructible");
  return shuffle_words(value, operand, Mode, std::make_index_sequence<(sizeof(T) + 3) / 4>{});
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

/// Bit n is lane n's flag.
inline std::uint64_t ballot(bool flag) { return detail::marker::ballot(flag); }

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
