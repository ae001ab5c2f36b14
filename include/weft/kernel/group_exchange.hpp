// Votes and shuffles of a whole group. Each is also a barrier, and a thread that has returned takes no part.
#pragma once

#include <weft/kernel/group.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace weft::detail {

/// Returns a shared array with a word for each thread. All exchanges use it, whatever their types.
inline std::uint32_t* exchange_words() { return shared<std::uint32_t[group::max_size]>(); }

template <class T> T& exchange_object() { return shared<T>(); }

/// Returns the value of the thread with rank `from`, which must exist, or the caller's own value if that thread has
/// returned. The value moves a word at a time, which needs little shared memory.
template <class T> T exchange(T value, std::uint32_t from) {
  std::uint32_t* const slots = exchange_words();
  bool is_first_word = true;
  return map_words(value, [&](std::uint32_t word) {
    // An earlier exchange may still be reading the slots, so each word starts with a barrier.
    if (!std::exchange(is_first_word, false)) {
      group::barrier();
    } else if (!builtin::barrier_is_whole()) {
      running_threads::collect(group::rank());
      if (!running_threads::has(from)) from = group::rank();
    }
    slots[group::rank()] = word;
    group::barrier();
    return slots[from];
  });
}

}  // namespace weft::detail

namespace weft::group {

/// A set of threads of a group, with one bit for each rank.
struct mask {
  /// Returns whether the thread with this rank is in the set.
  constexpr bool operator[](std::uint32_t rank) const { return (words[rank / 32] >> rank % 32 & 1) != 0; }

  /// Returns how many threads of the set have a rank below `rank`. Without an argument, it counts them all.
  constexpr std::uint32_t count(std::uint32_t rank = max_size) const {
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < rank / 32; ++i) sum += std::popcount(words[i]);
    return rank % 32 == 0 ? sum : sum + std::popcount(words[rank / 32] << (32 - rank % 32));
  }

  /// Two masks are equal if they hold the same threads.
  friend constexpr bool operator==(const mask&, const mask&) = default;

  /// The bits of the set. Rank `r` is bit `r % 32` of word `r / 32`.
  std::uint32_t words[max_size / 32] = {};
};

/// Acts as a barrier, and returns the number of threads whose flag is set.
inline std::uint32_t barrier_count(bool flag) {
  const auto add = [](std::uint32_t a, std::uint32_t b) { return a + b; };
  std::uint32_t count = std::popcount(subgroup::ballot(flag));
  detail::combine_subgroups<false>(count, subgroup::lane() == detail::last_lane(), add,
                                   [&](std::uint32_t all) { count = all; });
  return count;
}

/// Acts as a barrier, and returns whether the flag of any thread of the group is set.
inline bool any(bool flag) { return barrier_count(flag) != 0; }
/// Acts as a barrier, and returns whether the flags of all threads of the group are set.
inline bool all(bool flag) { return barrier_count(!flag) == 0; }

/// Returns the value of the thread with rank `from`, which must be the same in all threads. If that thread has
/// returned, each caller gets its own value.
template <class T> T broadcast(const T& value, std::uint32_t from = 0) {
  T& slot = detail::exchange_object<T>();
  barrier();
  if (rank() == from % size()) detail::overwrite(slot, value);
  if (detail::builtin::barrier_is_whole()) return slot;
  detail::running_threads::collect(rank());
  return detail::running_threads::has(from % size()) ? slot : value;
}

/// Returns the value of the thread with rank `from`, modulo `size()`. If that thread has returned, the caller gets its
/// own value.
template <class T> T shuffle(const T& value, std::uint32_t from) { return detail::exchange(value, from % size()); }

/// Returns the value of the thread `distance` ranks below, or the caller's own value if there is no such thread.
template <class T> T shuffle_up(const T& value, std::uint32_t distance) {
  return detail::exchange(value, distance <= rank() ? rank() - distance : rank());
}

/// Returns the value of the thread `distance` ranks above, or the caller's own value if there is no such thread.
template <class T> T shuffle_down(const T& value, std::uint32_t distance) {
  return detail::exchange(value, distance < size() - rank() ? rank() + distance : rank());
}

/// Returns the value of the thread with rank `rank() ^ bits`, or the caller's own value if there is no such thread.
template <class T> T shuffle_xor(const T& value, std::uint32_t bits) {
  return detail::exchange(value, (rank() ^ bits) < size() ? rank() ^ bits : rank());
}

/// Returns the set of the group's threads whose flag is set.
inline mask ballot(bool flag) {
  const std::uint64_t mine = subgroup::ballot(flag);
  std::uint64_t* const ballots = detail::totals_array<std::uint64_t>();
  barrier();
  if (subgroup::lane() == detail::last_lane()) ballots[subgroup::id()] = mine;
  const bool is_whole = detail::running_subgroups::collect();
  mask result;
  for (std::uint32_t id = 0; id < subgroup::count(); ++id) {
    if (!is_whole && !detail::running_subgroups::has(id)) continue;
    const std::uint32_t first = id * subgroup::size();
    result.words[first / 32] |= static_cast<std::uint32_t>(ballots[id]) << first % 32;
    if (subgroup::size() > 32) result.words[first / 32 + 1] = static_cast<std::uint32_t>(ballots[id] >> 32);
  }
  return result;
}

/// Returns the set of this thread and all threads whose value is `==` to its own. Each thread compares every value, and
/// shared memory must have room for `max_size` values.
template <class T> mask match(const T& value) {
  T* const values = shared<T[max_size]>();
  barrier();
  detail::overwrite(values[rank()], value);
  const bool is_whole = detail::builtin::barrier_is_whole();
  if (!is_whole) detail::running_threads::collect(rank());
  mask result;
  for (std::uint32_t other = 0; other < size(); ++other)
    if (other == rank() || ((is_whole || detail::running_threads::has(other)) && values[other] == value))
      result.words[other / 32] |= 1U << other % 32;
  return result;
}

}  // namespace weft::group
