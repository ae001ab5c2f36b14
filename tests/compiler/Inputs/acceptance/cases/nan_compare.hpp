// Ordered and negated float comparisons, fmin and fmax when operands are NaN or infinite.
#pragma once
#include <bit>
#include <cmath>
#include <cstdint>
namespace cases::nan_compare {
// A quiet NaN, an infinity or a small odd integer: never a zero or a denormal.
inline float operand(std::uint32_t word) {
  if ((word & 3) == 0) return std::bit_cast<float>(0x7fc00000u | (word & 0x80000000u));
  if ((word & 7) == 1) return std::bit_cast<float>(0x7f800000u | (word & 0x80000000u));
  return static_cast<float>((static_cast<std::int32_t>(word) >> 28) | 1);
}
inline std::uint32_t code(float value) { return std::isnan(value) ? 77u : std::bit_cast<std::uint32_t>(value) >> 16; }
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  std::uint32_t hash = 0;
  for (std::uint32_t k = 0; k < 3; ++k) {
    const float a = operand(in[(i + k) & 1023]), b = operand(in[(i * 3 + k + 40) & 1023]);
    std::uint32_t flags = (a == b ? 1u : 0u) | (a != b ? 2u : 0u) | (a < b ? 4u : 0u);
    flags |= (!(a <= b) ? 8u : 0u) | (!(a > b) ? 16u : 0u) | (a < b || a > b ? 32u : 0u);
    flags |= (std::isunordered(a, b) ? 64u : 0u) | (a >= b ? 128u : 0u);
    hash = hash * 257 + flags;
    hash = hash * 31 + code(std::fmin(a, b));
    hash = hash * 31 + code(std::fmax(a, b));
    hash = hash * 31 + code(a < b ? a : b);
  }
  return hash;
}
}  // namespace cases::nan_compare
