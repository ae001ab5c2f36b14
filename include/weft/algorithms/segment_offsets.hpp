// Segments whose bounds are given by a range of offsets.
#pragma once

#include <weft/algorithms/accessors.hpp>
#include <weft/algorithms/partition_point.hpp>

namespace weft::detail::algorithms {

template <class Offsets> struct segment_offsets {
  static_assert(std::is_integral_v<item_of<Offsets>>, "weft: offsets are integers");

  size_t start(size_t segment) const { return static_cast<size_t>(offsets[segment]); }
  size_t end(size_t segment) const { return start(segment + 1); }
  bool lies_within(size_t segment, size_t items) const {
    return start(segment) <= end(segment) && end(segment) <= items;
  }

  /// Returns the last segment from `first` to `last` that starts at or before `index`, or `first` if none does.
  size_t around(size_t index, size_t first, size_t last) const {
    return partition_point(first, last, [&](size_t segment) { return end(segment) <= index; });
  }
  size_t around(size_t index) const { return around(index, 0, count - 1); }

  Offsets offsets;
  size_t count;
};

}  // namespace weft::detail::algorithms
