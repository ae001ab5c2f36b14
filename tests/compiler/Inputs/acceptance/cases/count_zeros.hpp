// Leading zeros, trailing zeros and popcount at 8 to 64 bits, often of zero or a zero half.
#pragma once
#include <bit>
#include <cstdint>
namespace cases::count_zeros {
template <class T> std::uint32_t counts(std::uint32_t hash, T value) {
  hash = hash * 67 + static_cast<std::uint32_t>(std::countl_zero(value));
  hash = hash * 67 + static_cast<std::uint32_t>(std::countr_zero(value));
  hash = hash * 67 + static_cast<std::uint32_t>(std::countl_one(value));
  return hash * 67 + static_cast<std::uint32_t>(std::popcount(value));
}
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  const std::uint32_t control = in[(i + 11) & 1023];
  const std::uint32_t low = control & 1 ? in[i] << (control >> 27) : 0;
  const std::uint32_t high = control & 2 ? in[(i + 1) & 1023] >> (i & 31) : 0;
  std::uint32_t hash = i;
  hash = counts(hash, static_cast<std::uint8_t>(high));
  hash = counts(hash, static_cast<std::uint16_t>(low >> 8));
  hash = counts(hash, low);
  hash = counts(hash, std::uint64_t{high} << 32 | low);
  return hash + std::bit_floor(high);
}
}  // namespace cases::count_zeros
