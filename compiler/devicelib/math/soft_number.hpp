// Floating-point arithmetic with integers, before rounding to any format.
#pragma once

#include "compiler/devicelib/math/long_words.hpp"
#include "compiler/devicelib/math/operations.hpp"

// Zero, infinity and NaN have exponents beyond every format's. Arithmetic can then treat an infinity as a number that
// overflows when it is rounded.
inline constexpr int zero_exponent = -(1 << 26), infinite_exponent = 1 << 20, nan_exponent = 1 << 21;

/// The number significand * 2^(exponent - point). The significand is zero, or its first bit is the one at `point`,
/// which leaves room for a carry. An inexact result has a sticky last bit.
template <class Word> struct Soft {
  static constexpr int point = bits_in<Word> - 2;

  Word significand;
  int exponent;
  bool is_negative;

  /// Makes a number from a significand whose first bit may be anywhere.
  static constexpr Soft normalised(Word bits, int exponent, bool is_negative) {
    const int zeros = leading_zeros(with_sticky_bit(bits, true));
    return {shift_right_sticky(bits << zeros, 1), bits == 0 ? zero_exponent : exponent + 1 - zeros, is_negative};
  }

  static constexpr Soft of_integer(Word magnitude, bool is_negative) {
    return normalised(magnitude, point, is_negative);
  }

  constexpr bool is_zero() const { return significand == 0; }
  constexpr bool is_infinite() const { return exponent == infinite_exponent; }
  constexpr bool is_nan() const { return exponent == nan_exponent; }
  constexpr bool is_finite() const { return exponent < infinite_exponent; }
  constexpr bool operator==(const Soft&) const = default;
  constexpr Soft operator-() const { return {significand, exponent, !is_negative}; }

  template <class Other> constexpr Soft<Other> resized() const {
    if constexpr (sizeof(Other) == sizeof(Word)) {
      return *this;
    } else if constexpr (sizeof(Other) > sizeof(Word)) {
      return {Other{significand} << bits_in<Word>, exponent, is_negative};
    } else {
      return {with_sticky_bit(upper_half(significand), lower_half(significand) != 0), exponent, is_negative};
    }
  }
};

/// Adds two numbers. Denormals need not be normalised, if both operands then have at least their exponent.
template <class Word> constexpr Soft<Word> operator+(Soft<Word> a, Soft<Word> b) {
  const bool swaps = a.exponent == b.exponent ? a.significand < b.significand : a.exponent < b.exponent;
  const Soft<Word> larger = swaps ? b : a, smaller = swaps ? a : b;
  const Word aligned = shift_right_sticky(smaller.significand, larger.exponent - smaller.exponent);
  const Word sum = a.is_negative == b.is_negative ? larger.significand + aligned : larger.significand - aligned;
  return Soft<Word>::normalised(sum, larger.exponent, sum == 0 ? a.is_negative && b.is_negative : larger.is_negative);
}

template <class Word> constexpr Soft<Word> operator*(Soft<Word> a, Soft<Word> b) {
  const auto product = full_product(a.significand << 1, b.significand << 1);
  const Word bits = with_sticky_bit(upper_half(product), lower_half(product) != 0);
  const bool carries = bits >> (Soft<Word>::point + 1) != 0;
  return {carries ? shift_right_sticky(bits, 1) : bits,
          bits == 0 ? zero_exponent : a.exponent + b.exponent + (carries ? 1 : 0), a.is_negative != b.is_negative};
}

template <class Word> constexpr Soft<Word> multiply_add(Soft<Word> a, Soft<Word> b, Soft<Word> c) {
  using Twice = decltype(full_product(Word{}, Word{}));
  const auto product = Soft<Twice>::normalised(full_product(a.significand, b.significand), a.exponent + b.exponent + 2,
                                               a.is_negative != b.is_negative);
  return (product + c.template resized<Twice>()).template resized<Word>();
}

enum class Rounding : std::uint8_t { towards_zero, down, up, to_even };

/// The magnitude of `x` rounded to an integer. Its exponent must be below `point` - 1.
template <class Word> constexpr Word whole_magnitude(Soft<Word> x, Rounding rounding) {
  const Word quarters = shift_right_sticky(x.significand, Soft<Word>::point - 2 - x.exponent);
  const unsigned outwards = rounding == (x.is_negative ? Rounding::down : Rounding::up) ? 3 : 0;
  return (quarters + (rounding == Rounding::to_even ? 1 + (quarters >> 2 & 1) : outwards)) >> 2;
}

/// A remainder of at most `Digits` + 1 bits and a sign, from which floats estimate the next bits of a quotient or a
/// root. The products overflow, but no remainder does.
template <class Word, int Digits> struct SoftRemainder {
  /// Returns `x` / 2^`Digits`.
  static float estimate(Word x) { return static_cast<float>(static_cast<std::int32_t>(x >> (Digits - 30))) * 0x1p-30F; }

  /// Returns the integer nearest to the remainder times `factor` * 2^(`bits` - `Digits`).
  Word next_bits(float factor, int bits) const {
    return static_cast<Word>(
        static_cast<std::int32_t>(std::floor(estimate(rest) * factor * power_of_two<float>(bits) + 0.5F)));
  }

  bool is_negative() const { return rest >> (bits_in<Word> - 1) != 0; }

  Word rest;
};

/// Divides `dividend` * 2^`bits` by a larger `divisor` of exactly `Digits` bits. The quotient may overflow.
template <class Word, int Digits> struct SoftDivision {
  SoftDivision(Word dividend, Word divisor, int bits) {
    constexpr int max_step = 19;
    SoftRemainder<Word, Digits> remainder{dividend};
    const float reciprocal = loose_dividef(1, remainder.estimate(divisor));
    for (; bits > 0; bits -= max_step) {
      const int step = std::min(bits, max_step);
      const Word next = remainder.next_bits(reciprocal, step);
      remainder.rest = (remainder.rest << step) - next * divisor;
      quotient = (quotient << step) + next;
    }
    rest = remainder.rest + (remainder.is_negative() ? divisor : 0);
    quotient -= remainder.is_negative() ? 1 : 0;
  }

  Word quotient = 0, rest;
};

/// The significand as an integer of `Digits` bits. A zero counts as a tiny power of two.
template <int Digits, class Word> Word integer_significand(Soft<Word> x) {
  return x.significand >> (Soft<Word>::point + 1 - Digits) | Word{1} << (Digits - 1);
}

/// Divides numbers of `Digits` bits, closely enough to round to as many.
template <int Digits, class Word> Soft<Word> soft_quotient(Soft<Word> a, Soft<Word> b) {
  constexpr int bits = Digits + 2;
  const SoftDivision<Word, Digits + 1> division(integer_significand<Digits>(a), 2 * integer_significand<Digits>(b),
                                                bits);
  const bool is_short = division.quotient >> (bits - 1) == 0;
  const Word placed = division.quotient << (Soft<Word>::point + 1 - bits);
  return {with_sticky_bit(is_short ? placed << 1 : placed, division.rest != 0),
          a.exponent - b.exponent - (is_short ? 1 : 0), a.is_negative != b.is_negative};
}

/// The square root of the magnitude of a number of `Digits` bits, closely enough to round to as many.
template <int Digits, class Word> Soft<Word> soft_root(Soft<Word> x) {
  constexpr int steps = (Digits + 16) / 17, step = (Digits + steps - 1) / steps, places = steps * step;
  // The root has `places` bits behind its point. The rest is x - root^2, with `step` more for each step taken.
  SoftRemainder<Word, places + 2> remainder{integer_significand<Digits>(x) << (places + 1 - Digits + (x.exponent & 1))};
  const float reciprocal = loose_dividef(2, loose_sqrtf(remainder.estimate(remainder.rest)));
  Word root = 0;
  for (int place = places - step; place >= 0; place -= step) {
    const Word next = remainder.next_bits(root == 0 ? reciprocal : reciprocal / 2, step);
    const Word longer = root + (next << place);
    remainder.rest = (remainder.rest << step) - next * (root + longer);
    root = longer;
  }
  root -= remainder.is_negative() ? 1 : 0;
  return {with_sticky_bit(root << (Soft<Word>::point - places), remainder.rest != 0), x.exponent >> 1, x.is_negative};
}
