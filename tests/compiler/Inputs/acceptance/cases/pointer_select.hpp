// Pointers chosen among locals and the input, carried round a loop, compared and subtracted.
#pragma once
#include <cstdint>
namespace cases::pointer_select {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  std::uint32_t front[4], back[4];
  for (std::uint32_t k = 0; k < 4; ++k) {
    front[k] = in[(i + k) & 1023];
    back[k] = in[(i + k + 500) & 1023];
  }
  std::uint32_t* cursor = front[0] & 1 ? front : back;
  const std::uint32_t* best = nullptr;
  std::uint32_t hash = 0;
  for (std::uint32_t k = 0; k <= in[i] % 6; ++k) {
    const std::uint32_t word = in[(i * 5 + k) & 1023];
    const std::uint32_t* source = word & 4 ? in + (word >> 22) : cursor;
    if (best == nullptr || *source > *best) best = source;
    hash = hash * 19 + *best + (best == cursor ? 1u : 0u);
    *cursor += word;
    cursor = (word & 8 ? front : back) + ((word >> 4) & 3);
  }
  const std::uint32_t* p = front + (hash & 3);
  const std::uint32_t* q = front + (*cursor & 3);
  hash += static_cast<std::uint32_t>(p - q) * 1000 + (p < q ? *p : ~*q);
  return hash ^ back[hash & 3];
}
}  // namespace cases::pointer_select
