// Signed / and % with every mix of signs, at 32 and 64 bits, by variables and constants.
#pragma once
#include <cstdint>
namespace cases::signed_remainder {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  const std::uint32_t word = in[(i + 3) & 1023];
  const auto num = static_cast<std::int32_t>(in[i]);
  std::int32_t den = static_cast<std::int32_t>(word) >> (i & 31);
  if (den == 0 || (den == -1 && num == INT32_MIN)) den = -7;
  std::uint32_t hash = 0;
  const auto mix = [&hash](std::int64_t value) {
    hash = hash * 37 + static_cast<std::uint32_t>(value);
    hash ^= static_cast<std::uint32_t>(value >> 32) << 9;
  };
  mix(num % den);
  mix(static_cast<std::int32_t>(in[(i + 6) & 1023] | 1) / den);
  mix(num % 10);
  mix(num % -16);
  mix(num / 8);
  const std::int64_t wide = std::int64_t{num} * 1000003 - word;
  mix(wide % den);
  mix(wide / (std::int64_t{den} * 5));
  return hash;
}
}  // namespace cases::signed_remainder
