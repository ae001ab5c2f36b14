// Exact conversions between float and signed or unsigned integers, top bit included.
#pragma once
#include <cstdint>
namespace cases::float_int_convert {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  // Every integer converted has at most 24 significant bits, and every float is in range.
  const std::uint32_t a = in[i], b = in[(i + 21) & 1023], c = in[(i + 42) & 1023];
  const float big = static_cast<float>(a & 0xffffff00u);
  const float whole = static_cast<float>(static_cast<std::int32_t>(b & 0xffffff00u));
  const float eighths = static_cast<float>(static_cast<std::int16_t>(c)) * 0.125f;
  const float byte = static_cast<float>(static_cast<std::uint8_t>(c >> 16));
  const float huge = static_cast<float>(std::uint64_t{b >> 8} << (c % 41));
  std::uint32_t hash = static_cast<std::uint32_t>(big * (c & 1 ? 1.0f : 0.5f));
  hash = hash * 23 + static_cast<std::uint32_t>(static_cast<std::int32_t>(whole * 0.25f));
  hash = hash * 23 + static_cast<std::uint32_t>(static_cast<std::int32_t>(eighths));
  hash = hash * 23 + static_cast<std::uint8_t>(byte * 0.75f);
  hash = hash * 23 + static_cast<std::uint32_t>(static_cast<std::int8_t>(eighths * 0.03125f));
  const auto wide = static_cast<std::uint64_t>(huge * (a & 1 ? 1.0f : 0.5f));
  const auto deep = static_cast<std::int64_t>(whole * 4096.0f);
  hash = hash * 23 + static_cast<std::uint32_t>(wide ^ (wide >> 32));
  hash = hash * 23 + static_cast<std::uint32_t>(deep >> 20);
  return hash + (big > whole ? 1u : 0u);
}
}  // namespace cases::float_int_convert
