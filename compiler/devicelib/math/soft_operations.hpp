// The exact and the correctly rounded operations of a `SoftFormat`, from encodings to an encoding.
#pragma once

#include "compiler/devicelib/math/soft_format.hpp"

/// How two numbers compare. Each is the bit that stands for it in LLVM's predicates.
enum Ordering : std::uint8_t { is_equal = 1, is_greater = 2, is_less = 4, is_unordered = 8 };

// A function that is cold stays a call in a kernel.
template <class F> struct SoftOperations {
  using Word = F::Word;
  using Number = F::Number;

  [[gnu::cold, gnu::noinline]] static Word add(Word x, Word y) {
    const Number a = F::unpack_as_stored(x), b = F::unpack_as_stored(y);
    return a.is_nan() || b.is_nan() || cancel_infinities(a, b) ? F::nan() : F::pack(a + b);
  }

  [[gnu::cold, gnu::noinline]] static Word multiply(Word x, Word y) {
    const Number a = F::unpack(x), b = F::unpack(y);
    return has_no_product(a, b) ? F::nan() : F::pack(a * b);
  }

  [[gnu::cold, gnu::noinline]] static Word divide(Word x, Word y) {
    const Number a = F::unpack(x), b = F::unpack(y);
    const bool is_undefined = (a.is_zero() && b.is_zero()) || (a.is_infinite() && b.is_infinite());
    return a.is_nan() || b.is_nan() || is_undefined ? F::nan() : F::pack(soft_quotient<F::digits>(a, b));
  }

  [[gnu::cold, gnu::noinline]] static Word fma(Word x, Word y, Word z) {
    const Number a = F::unpack(x), b = F::unpack(y), c = F::unpack(z);
    if (has_no_product(a, b) || c.is_nan()) return F::nan();
    if (a.is_finite() && b.is_finite()) return F::pack(multiply_add(a, b, c));
    const Number product{Word{1} << Number::point, infinite_exponent, a.is_negative != b.is_negative};
    return cancel_infinities(product, c) ? F::nan() : F::pack(product);
  }

  [[gnu::cold, gnu::noinline]] static Word sqrt(Word x) {
    const Number a = F::unpack(x);
    return a.is_nan() || (a.is_negative && !a.is_zero()) ? F::nan() : F::pack(soft_root<F::digits>(a));
  }

  static std::uint32_t compare(Word x, Word y) {
    const Word a = F::compact(x), b = F::compact(y), a_size = a % F::sign, b_size = b % F::sign;
    if (a_size > F::infinity || b_size > F::infinity) return is_unordered;
    if (a == b || (a_size | b_size) == 0) return is_equal;
    return (a < b) != ((a | b) >= F::sign) ? is_less : is_greater;
  }

  [[gnu::cold, gnu::noinline]] static Word round(Word x, std::uint32_t rounding) {
    const Number a = F::unpack_as_stored(x);
    if (a.exponent >= F::digits - 1) return x;
    return F::pack(Number::of_integer(whole_magnitude(a, static_cast<Rounding>(rounding)), a.is_negative));
  }

  [[gnu::cold, gnu::noinline]] static Word from_integer(Word magnitude, std::uint32_t is_negative) {
    return F::pack(Number::of_integer(magnitude, is_negative != 0));
  }

  /// Rounds towards zero, to a signed or an unsigned integer. The result is arbitrary if neither can hold it.
  [[gnu::cold, gnu::noinline]] static Word to_integer(Word x) {
    const Number a = F::unpack_as_stored(x);
    const Word magnitude = a.exponent < 0 ? 0 : a.significand << 1 >> std::max(Number::point + 1 - a.exponent, 0);
    return a.is_negative ? -magnitude : magnitude;
  }

  template <class To> [[gnu::cold, gnu::noinline]] static To::Word convert(Word x) {
    return To::pack_any(F::unpack(x).template resized<typename To::Word>());
  }

  /// The exponent of the first bit, or one of those that stand for zero, infinity and NaN.
  [[gnu::cold, gnu::noinline]] static int exponent(Word x) { return F::unpack(x).exponent; }

  [[gnu::cold, gnu::noinline]] static Word scale(Word x, int exponent) {
    Number a = F::unpack(x);
    if (!a.is_finite()) return x;
    a.exponent += std::clamp(exponent, -4 * F::bias, 4 * F::bias);
    return F::pack(a);
  }

  enum Wanted : std::uint8_t { truncated_rest, nearest_rest, nearest_quotient };

  /// Returns a remainder of x / y, or the sign and the three lowest bits of the quotient as an integer.
  [[gnu::cold, gnu::noinline]] static Word reduce(Word x, Word y, std::uint32_t wanted) {
    const Number a = F::unpack(x), b = F::unpack(y);
    if (!a.is_finite() || b.is_nan() || b.is_zero()) return wanted == nearest_quotient ? 0 : F::nan();
    const int bits = a.exponent - b.exponent + 1;
    if (bits < 0) return wanted == nearest_quotient ? 0 : x;
    const Word divisor = 2 * integer_significand<F::digits>(b);
    const SoftDivision<Word, F::digits + 1> division(integer_significand<F::digits>(a), divisor, bits);
    const bool rounds_up = wanted != truncated_rest && 2 * division.rest + (division.quotient & 1) > divisor;
    const Word low_bits = (division.quotient + (rounds_up ? 1 : 0)) & 7;
    if (wanted == nearest_quotient) return a.is_negative != b.is_negative ? -low_bits : low_bits;
    return F::pack(Number::normalised(rounds_up ? divisor - division.rest : division.rest,
                                      b.exponent + Number::point - F::digits, a.is_negative != rounds_up));
  }

  [[gnu::cold, gnu::noinline]] static Word next_after(Word x, Word goal) {
    const std::uint32_t order = compare(x, goal);
    if (order == is_unordered) return F::nan();
    if (order == is_equal) return goal;
    const Word bits = F::compact(x);
    if (bits % F::sign == 0) return F::expanded(order == is_less ? 1 : F::sign | 1);
    return F::expanded((order == is_less) == (bits < F::sign) ? bits + 1 : bits - 1);
  }

 private:
  static bool cancel_infinities(Number a, Number b) {
    return a.is_infinite() && b.is_infinite() && a.is_negative != b.is_negative;
  }

  static bool has_no_product(Number a, Number b) {
    return a.is_nan() || b.is_nan() || (a.is_infinite() && b.is_zero()) || (a.is_zero() && b.is_infinite());
  }
};
