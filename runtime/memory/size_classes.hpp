// The sizes of the slots that hold small blocks of unified memory: multiples of 16 up to 128, and from there four to
// each doubling.
#pragma once

#include <bit>
#include <cstddef>

namespace weft::runtime::size_classes {

inline constexpr std::size_t min_bytes = 16, max_bytes = 32 << 10;

/// Returns the first class whose slots are larger than `bytes`, and so leave a gap after a block.
constexpr unsigned above(std::size_t bytes) {
  if (bytes < 128) return bytes / min_bytes;
  const unsigned shift = std::bit_width(bytes) - 3;
  return shift * 4 + (bytes >> shift) - 16;
}

constexpr std::size_t bytes_of(unsigned size_class) {
  return size_class < 8 ? (size_class + 1) * min_bytes : std::size_t{size_class % 4 + 5} << (size_class / 4 + 3);
}

inline constexpr unsigned count = above(max_bytes);

static_assert(bytes_of(count - 1) == max_bytes && bytes_of(above(128)) == 160 && bytes_of(above(255)) == 256);

}  // namespace weft::runtime::size_classes
