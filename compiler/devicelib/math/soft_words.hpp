// Sums and products of doubles for a target that has only 32-bit integers, and no high half of a product. The general
// code in soft_operations.hpp gives the same results, but takes twice as many instructions there.
#pragma once

#include "compiler/devicelib/math/soft_format.hpp"

class Binary64ByWords {
  using F = Binary64;
  using u32 = std::uint32_t;
  using u64 = std::uint64_t;

 public:
  [[gnu::cold, gnu::noinline]] static u64 add(u64 x, u64 y) {
    const bool swaps = x % F::sign < y % F::sign, subtracts = ((x ^ y) & F::sign) != 0;
    const u64 a = swaps ? y : x, b = swaps ? x : y, sign = a & F::sign;
    if (field_of(a) == F::max_field) [[unlikely]]
      return a % F::unit != 0 || (subtracts && a % F::sign == b % F::sign) ? F::nan() : a;

    // Both move right by one more place, which leaves room for a carry.
    const u32 exponent = std::max(field_of(a), 1U), distance = exponent - std::max(field_of(b), 1U) + 1;
    const Fixed larger = shifted_near(significand_of(a), 1);
    const Fixed smaller =
        distance < 32 ? shifted_near(significand_of(b), distance) : shifted_far(significand_of(b), distance);
    const u32 flip = subtracts ? ~0U : 0;
    const u32 fraction = larger.fraction + ((smaller.fraction ^ flip) - flip);
    const bool carries = subtracts ? larger.fraction >= smaller.fraction : fraction < larger.fraction;
    const u64 whole = larger.whole + (smaller.whole ^ joined(flip, flip)) + (carries ? 1 : 0);

    if (high(whole) == 0) [[unlikely]] {
      // So many bits cancel only if the exponents are close, and the result is then exact.
      const u64 rest = joined(low(whole), fraction);
      if (rest == 0) return subtracts ? 0 : sign;
      const u32 shift = std::min<u32>(leading_zeros(rest) + 21, exponent);
      return sign | ((exponent - shift) * F::unit + (shift < 32 ? rest >> (32 - shift) : rest << (shift - 32)));
    }
    const u32 shift = std::min<u32>(std::countl_zero(high(whole)) - 11, exponent);
    const u64 significand = joined(high(whole) << shift | low(whole) >> 1 >> (31 - shift),
                                   low(whole) << shift | fraction >> 1 >> (31 - shift));
    const u64 magnitude = rounded(exponent - shift, significand, fraction << shift);
    return sign | (high(magnitude) >= high(F::infinity) ? F::infinity : magnitude);
  }

  [[gnu::cold, gnu::noinline]] static u64 multiply(u64 x, u64 y) {
    const u64 sign = (x ^ y) & F::sign;
    u64 a = x % F::unit | F::unit, b = y % F::unit | F::unit;
    int exponent = static_cast<int>(field_of(x) + field_of(y)) - F::bias - 1;
    if (std::max(field_of(x) - 1, field_of(y) - 1) >= F::max_field - 1) [[unlikely]] {
      const u64 least = std::min(x % F::sign, y % F::sign), most = std::max(x % F::sign, y % F::sign);
      if (most >= F::infinity) return most != F::infinity || least == 0 ? F::nan() : sign | F::infinity;
      if (least == 0 || most < F::unit) return sign;
      const int shift = leading_zeros(least) - 11;
      a = least << shift;
      b = most % F::unit | F::unit;
      exponent += 1 - shift;
    }

    u64 top = top_of_product(a, b);
    const bool is_short = (top & F::sign) == 0;
    top = is_short ? top << 1 : top;
    exponent += is_short ? 0 : 1;
    if (static_cast<u32>(exponent) >= F::max_field - 1) [[unlikely]] {
      if (exponent > 0) return sign | F::infinity;
      top = shift_right_sticky(shift_right_sticky(top, 1), -exponent - 1);
      exponent = 0;
    }
    return sign | rounded(exponent, top >> 11, low(top) << 21);
  }

 private:
  /// A number with 32 bits behind its point, of which the last is sticky.
  struct Fixed {
    u64 whole;
    u32 fraction;
  };

  static constexpr u32 high(u64 x) { return static_cast<u32>(x >> 32); }
  static constexpr u32 low(u64 x) { return static_cast<u32>(x); }
  static constexpr u64 joined(u32 upper, u32 lower) { return u64{upper} << 32 | lower; }
  static constexpr u32 field_of(u64 x) { return high(x) >> 20 & F::max_field; }
  static constexpr u64 significand_of(u64 x) { return x % F::unit | std::min(field_of(x), 1U) * F::unit; }

  /// Shifts right by 1 to 31 places.
  static constexpr Fixed shifted_near(u64 x, u32 by) {
    return {joined(high(x) >> by, low(x) >> by | high(x) << (32 - by)), low(x) << (32 - by)};
  }

  /// Shifts right by 32 places or more. Past 63, it only matters that the result is tiny.
  static constexpr Fixed shifted_far(u64 x, u32 by) {
    const u64 bits = shift_right_sticky(x, static_cast<int>(by % 32 | (by >= 64 ? 31 : 0)));
    return {high(bits), low(bits)};
  }

  /// Rounds to even. The significand's first bit adds one to `exponent`, and so does a carry out of it.
  static constexpr u64 rounded(u32 exponent, u64 significand, u32 fraction) {
    const bool rounds_up = (fraction | low(significand) % 2) > 1U << 31;
    return joined(high(significand) + (exponent << 20), low(significand)) + (rounds_up ? 1 : 0);
  }

  /// The top 64 of a product's 106 bits, with a sticky bit. With digits of 14 bits, a word holds a column's whole sum.
  static constexpr u64 top_of_product(u64 a, u64 b) {
    constexpr u32 mask = (1U << 14) - 1;
    const auto digit = [](u64 x, int place) { return low(x >> (14 * place)) & mask; };
    const u32 a0 = digit(a, 0), a1 = digit(a, 1), a2 = digit(a, 2), a3 = digit(a, 3);
    const u32 b0 = digit(b, 0), b1 = digit(b, 1), b2 = digit(b, 2), b3 = digit(b, 3);
    const u32 c0 = a0 * b0;
    const u32 c1 = (c0 >> 14) + a0 * b1 + a1 * b0;
    const u32 c2 = (c1 >> 14) + a0 * b2 + a1 * b1 + a2 * b0;
    const u32 c3 = (c2 >> 14) + a0 * b3 + a1 * b2 + a2 * b1 + a3 * b0;
    const u32 c4 = (c3 >> 14) + a1 * b3 + a2 * b2 + a3 * b1;
    const u32 c5 = (c4 >> 14) + a2 * b3 + a3 * b2;
    const u32 sticky = std::min((c0 | c1 | c2) & mask, 1U);
    return joined((c5 >> 4) + (a3 * b3 << 10), c5 << 28 | (c4 & mask) << 14 | (c3 & mask) | sticky);
  }
};
