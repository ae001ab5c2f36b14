// Collectives among some of a subgroup's lanes, while the others do something else.
//
//     const std::uint64_t odd = weft::subgroup::ballot(value % 2 != 0);
//     if (value % 2 != 0) total = weft::subgroup::lanes(odd).reduce(value, std::plus());
#pragma once

#include <weft/kernel/subgroup.hpp>

#include <bit>
#include <cstdint>

namespace weft::subgroup {

/// A set of lanes that includes the caller's. All of them must create it, and call each collective, at the same place.
/// A lane's *rank* is its position in the set.
class lanes {
 public:
  /// Creates the set of the lanes in `mask` whose threads exist and have not returned.
  explicit lanes(std::uint64_t mask) : mask_(detail::builtin::masked_ballot(true, mask) & mask) {}

  /// Returns the lanes that run this call together. Which those are may differ between devices.
  static lanes active() { return {detail::builtin::masked_ballot(true, 0), std::in_place}; }

  /// Returns the caller's part when the subgroup is cut into parts of `width` lanes, which is a power of two. A part is
  /// never wider than the subgroup.
  static lanes segment(std::uint32_t width) {
    return lanes(~std::uint64_t{0} >> (width < 64 ? 64 - width : 0) << (lane() & -width));
  }

  /// Returns a mask in which bit `n` says whether lane `n` is in the set.
  std::uint64_t mask() const { return mask_; }
  /// Returns the number of lanes in the set.
  std::uint32_t size() const { return std::popcount(mask_); }
  /// Returns the number of lanes in the set that are below the caller's.
  std::uint32_t rank() const { return std::popcount(mask_ & ((std::uint64_t{1} << lane()) - 1)); }

  /// Waits for the set's lanes, and orders their accesses to shared and global memory.
  void barrier() const { detail::builtin::masked_barrier(mask_); }

  /// Returns a mask in which bit `n` is the flag of lane `n`, or 0 if that lane is not in the set.
  std::uint64_t ballot(bool flag) const { return detail::builtin::masked_ballot(flag, mask_) & mask_; }
  /// Returns whether the flag of any lane in the set is set.
  bool any(bool flag) const { return ballot(flag) != 0; }
  /// Returns whether the flags of all lanes in the set are set.
  bool all(bool flag) const { return ballot(!flag) == 0; }

  /// Returns the value of the lane whose rank is `from`, or the caller's own value if there is none.
  template <class T> T shuffle(const T& value, std::uint32_t from) const {
    const std::uint32_t source = from < size() ? lane_of(from) : lane();
    return detail::map_words(value, [&](std::uint32_t word) {
      return detail::builtin::masked_shuffle(word, source, static_cast<std::uint32_t>(detail::shuffle_mode::index),
                                             mask_);
    });
  }

  /// Returns the values of the set's lanes up to the caller's, combined in order.
  template <class T, class Op> T inclusive_scan(T value, Op op) const {
    for (std::uint32_t distance = 1; distance < size(); distance *= 2) {
      const T earlier = shuffle(value, rank() - distance);
      if (rank() >= distance) detail::overwrite(value, op(earlier, value));
    }
    return value;
  }

  /// Combines the values of the set's lanes in order, and returns the result to each of them.
  template <class T, class Op> T reduce(const T& value, Op op) const {
    return shuffle(inclusive_scan(value, op), size() - 1);
  }

 private:
  lanes(std::uint64_t present, std::in_place_t /*as_given*/) : mask_(present) {}

  /// Finds the lane of a rank by bisection.
  std::uint32_t lane_of(std::uint32_t wanted) const {
    std::uint32_t found = 0;
    for (std::uint32_t step = subgroup::size() / 2; step != 0; step /= 2)
      if (std::cmp_less_equal(std::popcount(mask_ & ((std::uint64_t{1} << (found + step)) - 1)), wanted)) found += step;
    return found;
  }

  std::uint64_t mask_;
};

}  // namespace weft::subgroup
