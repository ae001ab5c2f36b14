// Barriers and collectives of a whole group.
//
// Every thread of the group must reach each of them. Operators need only be associative.
#pragma once

#include <weft/kernel/index.hpp>
#include <weft/kernel/markers.hpp>
#include <weft/kernel/shared.hpp>
#include <weft/kernel/subgroup.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::group {

/// Waits for the whole group, and orders its accesses to shared and global memory.
inline void barrier() { detail::marker::barrier(); }

}  // namespace weft::group

namespace weft::detail {

/// Narrow subgroups give too many totals for each thread to combine by itself. Every target knows this
/// when it compiles the kernel, and so keeps only one way.
inline bool scans_totals_together() { return subgroup::size() < 16; }

/// An inclusive scan in place, by Sklansky's method: a round reads no element that it writes.
template <class T, class Op> void scan_totals(T* totals, Op& op) {
  const std::uint32_t mine = group::rank(), count = subgroup::count();
  std::uint32_t run = 1;
  // At least one round, since processors' OpenCL drivers copy the code after a barrier that may be skipped.
  do {
    if ((mine & run) != 0 && mine < count) overwrite(totals[mine], op(totals[(mine & ~(run - 1)) - 1], totals[mine]));
    group::barrier();
    run *= 2;
  } while (run < count);
}

/// All collectives of one type share an array, whatever their operators.
template <class T> T* totals_array() { return shared_per_subgroup<T>(); }

/// Gathers each subgroup's `total` from its `writer` lane into shared memory, for `combine_totals` to read.
template <class T, class Op> const T* gather_totals(const T& total, bool writer, Op& op) {
  T* const totals = totals_array<T>();
  group::barrier();  // An earlier collective may still be reading them.
  if (writer) overwrite(totals[subgroup::id()], total);
  group::barrier();
  if (scans_totals_together()) scan_totals(totals, op);
  return totals;
}

/// The first `count` totals combined, in every lane. `count` is at least 1, and the same in all lanes.
template <class T, class Op> T combine_totals(const T* totals, std::uint32_t count, Op& op) {
  if (scans_totals_together()) return totals[count - 1];
  // The whole group takes one way, so that all its threads round floating-point sums alike.
  if (group::size() % subgroup::size() == 0 && count <= subgroup::size()) {
    const std::uint32_t mine = subgroup::lane() < count ? subgroup::lane() : 0;
    return subgroup::shuffle(reduce_to_first_lane(totals[mine], count, op), 0);
  }
  T combined = totals[0];
  for (std::uint32_t i = 1; i < count; ++i) overwrite(combined, op(combined, totals[i]));
  return combined;
}

}  // namespace weft::detail

namespace weft::group {

/// All threads' values combined in rank order, given to every thread.
template <class T, class Op> T reduce(const T& value, Op op) {
  const T mine = detail::reduce_to_first_lane(value, detail::live_lanes(), op);
  const T* const totals = detail::gather_totals(mine, subgroup::lane() == 0, op);
  return detail::combine_totals(totals, subgroup::count(), op);
}

/// The values of ranks 0 to this one, combined.
template <class T, class Op> T inclusive_scan(T value, Op op) {
  const T within = subgroup::inclusive_scan(value, op);
  const T* const totals = detail::gather_totals(within, subgroup::lane() + 1 == detail::live_lanes(), op);
  if (subgroup::id() == 0) return within;
  return op(detail::combine_totals(totals, subgroup::id(), op), within);
}

/// `init` and the values of the ranks before this one, combined.
template <class T, class Op> T exclusive_scan(T value, std::type_identity_t<T> init, Op op) {
  const T within = subgroup::inclusive_scan(value, op);
  const T earlier = detail::shuffle<detail::shuffle_mode::up>(within, 1);
  const T* const totals = detail::gather_totals(within, subgroup::lane() + 1 == detail::live_lanes(), op);
  if (subgroup::id() != 0) detail::overwrite(init, op(init, detail::combine_totals(totals, subgroup::id(), op)));
  return subgroup::lane() == 0 ? init : T(op(init, earlier));
}

}  // namespace weft::group
