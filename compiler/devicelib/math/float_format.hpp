// Takes floating-point numbers apart and puts them together, with integers alone.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

template <class Real> struct Format {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int digits = std::numeric_limits<Real>::digits, bias = std::numeric_limits<Real>::max_exponent - 1;
  static constexpr Bits sign = Bits{1} << (sizeof(Bits) * 8 - 1), unit = Bits{1} << (digits - 1);
  static constexpr Bits infinity = sign - unit;

  static Bits bits_of(Real x) { return std::bit_cast<Bits>(x); }
  static Real from_bits(Bits bits) { return std::bit_cast<Real>(bits); }

  /// Whether x is finite and not zero. It reads the bits, since a device may flush denormals.
  static bool is_ordinary(Real x) { return (bits_of(x) & ~sign) - 1 < infinity - 1; }

  /// |x| is significand * 2^exponent, and the significand has `digits` bits.
  static std::pair<Bits, int> split(Real x) {
    const Bits bits = bits_of(x) & ~sign;
    const int field = static_cast<int>(bits >> (digits - 1));
    const int shift = field == 0 ? digits - std::bit_width(bits) : 0;
    return {((bits & (unit - 1)) << shift) | unit, (field == 0 ? 1 - shift : field) - bias - (digits - 1)};
  }

  /// The nearest number to significand * 2^exponent. The significand has `width` bits, and its top bit is clear.
  template <class Wide> static Real join(Bits signs, Wide significand, int exponent, int width) {
    const int field = exponent + width - 1 + bias;
    if (field >= 2 * bias + 1) return from_bits(signs | infinity);
    const int dropped = width - digits + (field < 1 ? 1 - field : 0);
    if (dropped > width) return from_bits(signs);
    const Wide rounded = dropped <= 0
                             ? significand << -dropped
                             : (significand + (Wide{1} << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    return from_bits(signs | (static_cast<Bits>(rounded) + (field < 1 ? 0 : static_cast<Bits>(field - 1) * unit)));
  }
};
