// 8- and 16-bit wrap-around, sign extension, promotion, division and saturation.
#pragma once
#include <cstdint>
namespace cases::narrow_ints {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  const std::uint32_t a = in[i], b = in[(i + 9) & 1023];
  auto s8 = static_cast<std::int8_t>(a);
  auto u8 = static_cast<std::uint8_t>(a >> 8);
  auto s16 = static_cast<std::int16_t>(a >> 16);
  auto u16 = static_cast<std::uint16_t>(b);
  std::uint32_t hash = 0;
  for (std::uint32_t k = 0; k <= (b >> 30); ++k) {
    s8 = static_cast<std::int8_t>(s8 * 3 + u8);
    u8 = static_cast<std::uint8_t>(u8 - (s16 >> 9));
    s16 = static_cast<std::int16_t>(s16 / (s8 | 1) - u16);
    u16 = static_cast<std::uint16_t>((u16 << 5) ^ (s8 >> 2));
    const int sum = s16 + static_cast<std::int16_t>(u16);
    const int clipped = sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum;
    const auto other = static_cast<std::uint8_t>(b >> 16);
    const auto floored = static_cast<std::uint8_t>(u8 > other ? u8 - other : 0);
    hash = hash * 131 + static_cast<std::uint32_t>(s8 + clipped + floored);
    hash += (s8 < u8 ? 1u : 0u) + (s16 < s8 ? 2u : 0u) + (u16 > 40000 ? 4u : 0u);
  }
  return hash ^ static_cast<std::uint32_t>(s16) ^ (std::uint32_t{u16} << 7);
}
}  // namespace cases::narrow_ints
