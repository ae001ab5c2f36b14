// High halves of signed and unsigned products, at 32x32 and 64x64 bits.
#pragma once
#include <cstdint>
namespace cases::wide_multiply {
inline std::uint64_t upper(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t a0 = a & 0xffffffffu, a1 = a >> 32;
  const std::uint64_t b0 = b & 0xffffffffu, b1 = b >> 32;
  const std::uint64_t first = a1 * b0 + (a0 * b0 >> 32);
  const std::uint64_t second = a0 * b1 + (first & 0xffffffffu);
  return a1 * b1 + (first >> 32) + (second >> 32);
}
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  const std::uint32_t p = in[i], q = in[(i + 1) & 1023];
  const std::uint64_t a = std::uint64_t{p} << 32 | in[(i + 2) & 1023];
  const std::uint64_t b = std::uint64_t{q} << 32 | in[(i + 3) & 1023];
  const std::int64_t product = std::int64_t{static_cast<std::int32_t>(p)} * static_cast<std::int32_t>(q);
  std::uint64_t signed_upper = upper(a, b);
  if (static_cast<std::int64_t>(a) < 0) signed_upper -= b;
  if (static_cast<std::int64_t>(b) < 0) signed_upper -= a;
  std::uint64_t hash = a * b;
  hash = hash * 3 + upper(a, ~b);
  hash = hash * 5 + signed_upper;
  hash = hash * 7 + static_cast<std::uint64_t>(product >> 32);
  hash = hash * 9 + (std::uint64_t{p} * q >> 32);
  return static_cast<std::uint32_t>(hash ^ (hash >> 32));
}
}  // namespace cases::wide_multiply
