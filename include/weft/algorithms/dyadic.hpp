// Exact arithmetic on the values of integers and floats, in integers alone, for the host and for kernels.
#pragma once

#include <weft/algorithms/operators.hpp>

namespace weft::detail::algorithms {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

/// The number `mantissa * 2^exponent`.
struct dyadic {
  /// The width to which mantissas grow, which leaves room for a sum and a sign.
  static constexpr int precision = 124;

  /// Converts a finite value exactly. A `long double`, or a type that only converts to a number, first becomes a
  /// `double`.
  template <class T> static dyadic of(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      return {value, 0};
    } else if constexpr (!any_float<T> || sizeof(T) > 8) {
      return of(static_cast<double>(value));
    } else {
      using limits = std::numeric_limits<T>;
      const uint64_t bits = float_bits<T>::magnitude(value);
      const int field = std::max(1, static_cast<int>(bits >> (limits::digits - 1)));
      const int128 size = bits - (static_cast<uint64_t>(field - 1) << (limits::digits - 1));
      return {has_sign_bit(value) ? -size : size, field - 1 + limits::min_exponent - limits::digits};
    }
  }

  /// Returns the exponent `e` for which the magnitude is below `2^e` and, unless it is 0, at least `2^(e-1)`.
  int top() const {
    const auto size = static_cast<uint128>(mantissa < 0 ? -mantissa : mantissa);
    const auto high = static_cast<uint64_t>(size >> 64);
    return exponent + (high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<uint64_t>(size)));
  }

  /// Returns the number in units of `2^unit`, rounded up. The result must fit in 128 bits.
  int128 ceiling(int unit) const {
    if (exponent >= unit) return mantissa << min_of(exponent - unit, 127);
    return -(-mantissa >> min_of(unit - exponent, 127));
  }

  dyadic operator-() const { return {-mantissa, exponent}; }
  dyadic operator*(uint32_t factor) const { return {mantissa * factor, exponent}; }

  /// Adds, and rounds up to `precision` bits of the larger term. With mantissas of up to 96 bits, a sum in which the
  /// terms cancel is exact.
  dyadic operator+(const dyadic& other) const {
    if (mantissa == 0) return other;
    if (other.mantissa == 0) return *this;
    const int unit = std::max(top(), other.top()) - (precision - 1);
    return {ceiling(unit) + other.ceiling(unit), unit};
  }

  /// Divides, and rounds up to at least 90 bits.
  dyadic operator/(uint32_t divisor) const {
    const int unit = top() - precision - 1;
    const int128 scaled = ceiling(unit);
    const auto dividend = static_cast<uint128>(scaled < 0 ? -scaled : scaled + (divisor - 1));
    // Divide by 32-bit digits, since a device would divide 128 bits one bit at a time.
    uint128 quotient = 0;
    uint64_t rest = 0;
    for (int shift = 96; shift >= 0; shift -= 32) {
      rest = rest << 32 | static_cast<uint32_t>(dividend >> shift);
      quotient = quotient << 32 | rest / divisor;
      rest %= divisor;
    }
    return {scaled < 0 ? -static_cast<int128>(quotient) : static_cast<int128>(quotient), unit};
  }

  int128 mantissa;
  int exponent;
};

}  // namespace weft::detail::algorithms
