// Votes and shuffles of a whole group. Each is a barrier too, and a thread that has returned takes no part.
#pragma once

#include <weft/kernel/group.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace weft::detail {

/// All exchanges share one array, whatever their types.
inline std::uint32_t* exchange_words() { return shared<std::uint32_t[group::max_size]>(); }

template <class T> T& exchange_object() { return shared<T>(); }

/// The value of the thread with rank `from`, which exists; or this thread's own if that one has returned. It goes a
/// word at a time, to need little shared memory.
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

/// A bit for each thread of a group, by rank.
struct mask {
  constexpr bool operator[](std::uint32_t rank) const { return (words[rank / 32] >> rank % 32 & 1) != 0; }

  /// How many bits are set below `rank`, or in all.
  constexpr std::uint32_t count(std::uint32_t rank = max_size) const {
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < rank / 32; ++i) sum += std::popcount(words[i]);
    return rank % 32 == 0 ? sum : sum + std::popcount(words[rank / 32] << (32 - rank % 32));
  }

  friend constexpr bool operator==(const mask&, const mask&) = default;

  std::uint32_t words[max_size / 32] = {};
};

/// A barrier that gives the number of threads whose flag is set.
inline std::uint32_t barrier_count(bool flag) {
  const auto add = [](std::uint32_t a, std::uint32_t b) { return a + b; };
  std::uint32_t count = std::popcount(subgroup::ballot(flag));
  detail::combine_subgroups<false>(count, subgroup::lane() == detail::last_lane(), add,
                                   [&](std::uint32_t all) { count = all; });
  return count;
}

/// Barriers that vote.
inline bool any(bool flag) { return barrier_count(flag) != 0; }
inline bool all(bool flag) { return barrier_count(!flag) == 0; }

/// The value of the thread with rank `from`, which is the same in all threads. Its own if that thread has returned.
template <class T> T broadcast(const T& value, std::uint32_t from = 0) {
  T& slot = detail::exchange_object<T>();
  barrier();
  if (rank() == from % size()) detail::overwrite(slot, value);
  if (detail::builtin::barrier_is_whole()) return slot;
  detail::running_threads::collect(rank());
  return detail::running_threads::has(from % size()) ? slot : value;
}

/// The value of the thread with rank `from`, modulo `size()`. Its own if that thread has returned.
template <class T> T shuffle(const T& value, std::uint32_t from) { return detail::exchange(value, from % size()); }

/// The value from `distance` ranks below, above, or at `rank() ^ bits`. Its own if there is no such thread.
template <class T> T shuffle_up(const T& value, std::uint32_t distance) {
  return detail::exchange(value, distance <= rank() ? rank() - distance : rank());
}

template <class T> T shuffle_down(const T& value, std::uint32_t distance) {
  return detail::exchange(value, distance < size() - rank() ? rank() + distance : rank());
}

template <class T> T shuffle_xor(const T& value, std::uint32_t bits) {
  return detail::exchange(value, (rank() ^ bits) < size() ? rank() ^ bits : rank());
}

/// The threads whose flag is set.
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

/// This thread, and those whose value is `==` to its own. Each thread looks at every value, and they all need
/// room in shared memory.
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
