// Conversions of half and bfloat16, held as their bits, for targets that have no such types.
#include <bit>
#include <cmath>
#include <cstdint>

using std::bit_cast;
using std::uint32_t;

namespace {

constexpr uint32_t float_infinity = 0x7f800000, half_infinity = 0x7c00;
/// The difference between the two exponents' biases, in a float's exponent field.
constexpr uint32_t rebias = (127 - 15) << 23;

/// Drops low bits, rounding to nearest and ties to even.
uint32_t round_off(uint32_t bits, int count) { return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count; }

}  // namespace

extern "C" {

float weft_c_half_to_float(uint32_t half) {
  const uint32_t magnitude = half & 0x7fff;
  const uint32_t bits = magnitude < 0x400 ? bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F)
                                          : (magnitude << 13) + (magnitude >= half_infinity ? 2 * rebias : rebias);
  return bit_cast<float>(bits | (half & 0x8000) << 16);
}

uint32_t weft_c_float_to_half(float value) {
  const uint32_t bits = bit_cast<uint32_t>(value), magnitude = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
  if (magnitude > float_infinity) return sign | 0x7e00;
  if (std::fabs(value) >= 0x1p16F) return sign | half_infinity;
  if (std::fabs(value) >= 0x1p-14F) return sign | round_off(magnitude - rebias, 13);
  return sign | static_cast<uint32_t>(__builtin_roundevenf(std::fabs(value) * 0x1p24F));
}

float weft_c_bfloat_to_float(uint32_t bfloat) { return bit_cast<float>(bfloat << 16); }

uint32_t weft_c_float_to_bfloat(float value) {
  const auto bits = bit_cast<uint32_t>(value);
  return (bits & 0x7fffffff) > float_infinity ? bits >> 16 | 0x40 : round_off(bits, 16);
}

/// Rounds an inexact value to the neighbour whose last bit is set, so that rounding it again is exact.
float weft_c_double_to_odd_float(double value) {
  const auto nearest = static_cast<float>(value);
  if (!std::islessgreater(static_cast<double>(nearest), value)) return nearest;
  return bit_cast<float>((bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0)) | 1);
}
}
