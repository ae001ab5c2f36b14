// Padded structs holding a bool, an empty member and a nested array, indexed by data.
#pragma once
#include <cstdint>
namespace cases::struct_padding {
struct Nothing {};
struct Cell {
  bool live;
  Nothing gap;
  std::uint16_t grid[2][3];
  std::uint64_t total;
  std::int8_t bias;
};
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  Cell cells[3] = {};
  for (std::uint32_t k = 0; k < 9; ++k) {
    const std::uint32_t word = in[(i + k * 7) & 1023];
    Cell& cell = cells[word % 3];
    cell.live = !cell.live;
    cell.grid[(word >> 4) & 1][(word >> 5) % 3] = static_cast<std::uint16_t>(word >> 11);
    cell.total += std::uint64_t{word} << k;
    cell.bias = static_cast<std::int8_t>(word >> 24);
  }
  std::uint32_t hash = 0;
  for (const Cell& cell : cells) {
    for (const auto& row : cell.grid)
      for (const std::uint16_t value : row) hash = hash * 31 + value;
    hash += static_cast<std::uint32_t>(cell.live ? cell.total >> 16 : cell.total);
    hash ^= static_cast<std::uint32_t>(cell.bias);
  }
  return hash;
}
}  // namespace cases::struct_padding
