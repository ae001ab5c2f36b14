// Barriers and collectives of a whole group.
//
// A thread that has returned counts as having arrived at every barrier, and takes no part in a collective. Operators
// need only be associative.
#pragma once

#include <weft/kernel/atomic.hpp>
#include <weft/kernel/builtins.hpp>
#include <weft/kernel/index.hpp>
#include <weft/kernel/shared.hpp>
#include <weft/kernel/subgroup.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::group {

/// The largest number of threads that a group can have on any device.
inline constexpr std::uint32_t max_size = 1024;

/// Waits for all threads of the group, and orders their accesses to shared and global memory.
inline void barrier() { detail::builtin::barrier(); }

}  // namespace weft::group

namespace weft::detail {

/// A bit set in shared memory that records which threads of a group are still running.
class running_threads {
 public:
  /// Records the `number` of each running thread, which is below the group's size. A barrier must come between `has`
  /// and the next `collect`.
  static void collect(std::uint32_t number) {
    std::uint32_t word = 0;
#pragma GCC unroll 1
    do {
      atomic_store<scope::group>(words()[word], 0U);
    } while (++word * 32 < group::size());
    group::barrier();
    atomic_or<scope::group>(words()[number / 32], 1U << number % 32);
    group::barrier();
  }

  /// Whether any thread passed this number to `collect`.
  static bool has(std::uint32_t number) { return (words()[number / 32] >> number % 32 & 1) != 0; }

 private:
  static std::uint32_t* words() { return shared<std::uint32_t[group::max_size / 32]>(); }
};

/// Finds which subgroups still have a running thread, with no barrier beyond the one that a collective needs anyway.
class running_subgroups {
 public:
  /// A barrier that returns true if no thread has returned. After it returns false, `has` and `end_of_running` are
  /// valid until the next barrier.
  static bool collect() {
    if (builtin::barrier_is_whole(&entries()->is_running)) return true;
    if (on(target::check)) running_threads::collect(subgroup::id());
    return false;
  }

  static bool has(std::uint32_t id) {
    return on(target::check) ? running_threads::has(id) : entries()[id].is_running != 0;
  }

  /// Returns one more than the last running subgroup from `first` up to `end`, or `first` if none of them is running.
  static std::uint32_t end_of_running(std::uint32_t first, std::uint32_t end) {
#pragma GCC unroll 1
    while (end != first && !has(end - 1)) --end;
    return end;
  }

 private:
  struct entry {
    std::uint32_t is_running;
  };

  static entry* entries() { return shared_per_subgroup<entry>(); }
};

/// Whether the whole group scans the subgroups' totals together, because narrow subgroups give too many totals for each
/// thread to combine by itself. Every target folds this test when it compiles the kernel.
inline bool scans_totals_together() { return subgroup::size() < 16; }

/// Scans the subgroups' totals inclusively and in place by Sklansky's method, in which a round reads no element that
/// another thread writes.
template <class T, class Op> void scan_totals(T* totals, Op& op) {
  const std::uint32_t mine = group::rank(), count = subgroup::count();
  std::uint32_t block = 1;
  // Always run one round, since OpenCL drivers for CPUs duplicate the code after a barrier that may be skipped.
  do {
    if ((mine & block) != 0 && mine < count)
      overwrite(totals[mine], op(totals[(mine & ~(block - 1)) - 1], totals[mine]));
    group::barrier();
    block *= 2;
  } while (block < count);
}

/// Scans the totals of the subgroups that are still running, in place. In each subgroup, only the `writer` lane works.
template <class T, class Op> void scan_running_totals(T* totals, bool writer, Op& op) {
  const std::uint32_t mine = subgroup::id();
  std::uint32_t block = 1;
  do {
    if (writer && (mine & block) != 0) {
      const std::uint32_t first = mine & -(2 * block), end = running_subgroups::end_of_running(first, first + block);
      if (end != first) overwrite(totals[mine], op(totals[end - 1], totals[mine]));
    }
    group::barrier();
    block *= 2;
  } while (block < subgroup::count());
}

/// Returns a shared array with an element for each subgroup. All collectives of one type use it, whatever their
/// operators.
template <class T> T* totals_array() { return shared_per_subgroup<T>(); }

/// Returns the first `count` totals combined to every lane. `count` is at least 1, and the same in all lanes.
template <class T, class Op> T combine_totals(const T* totals, std::uint32_t count, Op& op) {
  if (scans_totals_together()) return totals[count - 1];
  // The whole group takes the same branch, so that all its threads round floating-point sums alike.
  if (group::size() % subgroup::size() == 0 && count <= subgroup::size()) {
    const std::uint32_t mine = subgroup::lane() < count ? subgroup::lane() : 0;
    return shuffle<shuffle_mode::index>(reduce_to_first_lane(totals[mine], count, op), 0);
  }
  T combined = totals[0];
  for (std::uint32_t i = 1; i < count; ++i) overwrite(combined, op(combined, totals[i]));
  return combined;
}

/// Gathers each subgroup's `total` from its `writer` lane. Then calls `use` with the totals of all subgroups combined
/// or, if `OnlyEarlier`, with those of the subgroups before this one, provided that there are any.
template <bool OnlyEarlier, class T, class Op, class Use>
void combine_subgroups(const T& total, bool writer, Op& op, const Use& use) {
  T* const totals = totals_array<T>();
  const std::uint32_t count = OnlyEarlier ? subgroup::id() : subgroup::count();
  group::barrier();  // An earlier collective may still be reading the totals.
  if (writer) overwrite(totals[subgroup::id()], total);
  if (running_subgroups::collect()) {
    if (scans_totals_together()) scan_totals(totals, op);
    if (!OnlyEarlier || count != 0) use(combine_totals(totals, count, op));
    return;
  }
  if (scans_totals_together()) {
    scan_running_totals(totals, writer, op);
    const std::uint32_t end = running_subgroups::end_of_running(0, count);
    if (!OnlyEarlier || end != 0) use(totals[end - 1]);
    return;
  }
  std::uint32_t id = 0;
#pragma GCC unroll 1
  while (id != count && !running_subgroups::has(id)) ++id;
  if (OnlyEarlier && id == count) return;
  T combined = totals[id];
  while (++id < count)
    if (running_subgroups::has(id)) overwrite(combined, op(combined, totals[id]));
  use(combined);
}

}  // namespace weft::detail

namespace weft::group {

/// Combines the values of all threads of the group in rank order, and returns the result to every thread.
template <class T, class Op> T reduce(const T& value, Op op) {
  T total = value;
  const std::uint32_t holder = detail::reduce_to_one_lane(total, op);
  detail::combine_subgroups<false>(total, subgroup::lane() == holder, op,
                                   [&](const T& all) { detail::overwrite(total, all); });
  return total;
}

/// Returns the values of the threads from rank 0 to this thread combined in order.
template <class T, class Op> T inclusive_scan(T value, Op op) {
  T total = subgroup::inclusive_scan(value, op);
  detail::combine_subgroups<true>(total, subgroup::lane() == detail::last_lane(), op,
                                  [&](const T& earlier) { detail::overwrite(total, op(earlier, total)); });
  return total;
}

/// Returns `init` and the values of the threads before this one combined in rank order.
template <class T, class Op> T exclusive_scan(T value, std::type_identity_t<T> init, Op op) {
  const T within = subgroup::inclusive_scan(value, op);
  T previous = within;
  const bool has_previous = detail::take_from_previous_lane(previous);
  detail::combine_subgroups<true>(within, subgroup::lane() == detail::last_lane(), op,
                                  [&](const T& earlier) { detail::overwrite(init, op(init, earlier)); });
  return has_previous ? T(op(init, previous)) : init;
}

}  // namespace weft::group
