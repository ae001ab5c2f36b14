// Initialised local arrays read and written at data-dependent indices, then sorted.
#pragma once
#include <array>
#include <cstdint>
namespace cases::local_array_index {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  std::array<std::uint32_t, 7> slots = {90, 12, 55, 3, 71, 28, 46};
  std::uint8_t hits[3][5] = {};
  const std::uint32_t rounds = 4 + (in[i] & 7);
  for (std::uint32_t k = 0; k < rounds; ++k) {
    const std::uint32_t word = in[(i + k * 13) & 1023];
    const std::uint32_t before = slots[(word >> 8) % 7];
    slots[word % 7] = word ^ k;
    slots[(word >> 16) % 7] += before;
    ++hits[word % 3][before % 5];
  }
  for (std::uint32_t k = 1; k < slots.size(); ++k) {
    const std::uint32_t moving = slots[k];
    std::uint32_t hole = k;
    for (; hole > 0 && slots[hole - 1] > moving; --hole) slots[hole] = slots[hole - 1];
    slots[hole] = moving;
  }
  std::uint32_t hash = 0;
  for (const std::uint32_t value : slots) hash = hash * 29 + value + hits[value % 3][hash % 5];
  return hash;
}
}  // namespace cases::local_array_index
