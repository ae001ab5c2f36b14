// Sines, cosines and tangents, and their inverses.
#include "compiler/devicelib/math/polynomials.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace {

using std::copysign;
using std::fabs;

/// quarters * pi/2 + rest, with the rest within pi/4 or a little more.
template <class Real> struct Angle {
  Real rest;
  std::uint32_t quarters;
};

/// The largest angle for which reduction with three parts of pi/2 is accurate.
template <class Real> constexpr Real largest_simple_angle = either<Real>(0x1p15F, 0x1p31);

template <class Real> Angle<Real> reduce(Real x) {
  const auto [turns, quarters] = nearest_whole(x, 2 / std::numbers::pi_v<Real>);
  const Real first = fused(turns, either<Real>(-0x1.921fb4p0F, -0x1.921fb54442d18p0), x);
  const Real second = fused(turns, either<Real>(-0x1.4442dp-24F, -0x1.1a62633145c06p-54), first);
  return {mad(turns, either<Real>(-0x1.84698ap-48F, -0x1.c1cd129024e09p-107), second),
          static_cast<std::uint32_t>(quarters)};
}

/// The bits of 2/pi, behind a word of zeros.
template <class Bits>
constexpr std::array<Bits, 8> inverse_words = {0x0,        0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                               0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
template <>
constexpr std::array<std::uint64_t, 20> inverse_words<std::uint64_t> = {0x0,
                                                                        0xa2f9836e4e441529,
                                                                        0xfc2757d1f534ddc0,
                                                                        0xdb6295993c439041,
                                                                        0xfe5163abdebbc561,
                                                                        0xb7246e3a424dd2e0,
                                                                        0x6492eea09d1921c,
                                                                        0xfe1deb1cb129a73e,
                                                                        0xe88235f52ebb4484,
                                                                        0xe99c7026b45f7e41,
                                                                        0x3991d639835339f4,
                                                                        0x9c845f8bbdf9283b,
                                                                        0x1ff897ffde05980f,
                                                                        0xef2f118b5a0a6d1f,
                                                                        0x6d367ecf27cb09b7,
                                                                        0x4f463f669e5fea2d,
                                                                        0x7527bac7ebe5f17b,
                                                                        0x3d0739f78a5292ea,
                                                                        0x6bfb5fb11f8d5d08,
                                                                        0x56033046fc7b6bab};

/// Returns the word at `Next + first`. Selects spare the kernel a table, which a function could not read on every
/// target.
template <class Bits, unsigned Next, unsigned First = 0> Bits word_of_inverse(unsigned first) {
  constexpr Bits word = inverse_words<Bits>[Next + First];
  if constexpr (First + 4 == inverse_words<Bits>.size()) {
    return word;
  } else {
    const Bits later = word_of_inverse<Bits, Next, First + 1>(first);
    return first == First ? word : later;
  }
}

/// Payne and Hanek's method: of the product with 2/pi, only three words matter.
template <class Real> Angle<Real> reduce_large(Real x) {
  using F = Format<Real>;
  using Bits = F::Bits;
  using Wide = std::conditional_t<sizeof(Bits) == 4, std::uint64_t, unsigned __int128>;
  constexpr unsigned width = sizeof(Bits) * 8;
  const Bits significand = (F::bits_of(x) & (F::unit - 1)) | F::unit;
  // Earlier bits would add whole turns. The bound holds for any bits, in case a lane runs this needlessly.
  const int field = static_cast<int>((F::bits_of(x) & ~F::sign) / F::unit);
  const unsigned start = std::max(field - F::bias - (F::digits - 1) - 2 + static_cast<int>(width), 0);
  const auto joined = [](Bits high, Bits low, unsigned shift) -> Bits {
    return high << shift | low >> 1 >> (width - 1 - shift);
  };
  const unsigned first = start / width;
  const Bits words[] = {word_of_inverse<Bits, 0>(first), word_of_inverse<Bits, 1>(first),
                        word_of_inverse<Bits, 2>(first), word_of_inverse<Bits, 3>(first)};
  const auto window = [&](unsigned index) { return joined(words[index], words[index + 1], start % width); };
  const Wide middle = Wide{significand} * window(1) + (Wide{significand} * window(2) >> width);
  Bits low = static_cast<Bits>(middle), high = significand * window(0) + static_cast<Bits>(middle >> width);
  const auto quarters = static_cast<std::uint32_t>((high + (F::sign >> 2)) >> (width - 2));

  high = joined(high, low, 2);
  low <<= 2;
  const bool is_over = high >= F::sign;
  if (is_over) high = ~high, low = ~low;
  // No number lies so near a multiple of pi/2 that the high word is zero.
  const int zeros = std::countl_zero(static_cast<Bits>(high | 1));
  constexpr auto quarter_pi = static_cast<Bits>(std::uint64_t{0xc90f'daa2'2168'c235} >> (64 - width));
  const auto size = static_cast<Bits>(Wide{joined(high, low, zeros)} * quarter_pi >> width);
  const Real rest = static_cast<Real>(size) * power_of_two<Real>(1 - static_cast<int>(width) - zeros);
  return {is_over != (x < 0) ? -rest : rest, x < 0 ? -quarters : quarters};
}

/// A kernel has one copy of this, however many calls it makes.
template <auto Function, class Real> [[gnu::cold, gnu::noinline]] Real of_large(Real x) {
  return Function(reduce_large(x));
}

/// The usual case comes first and has no branch, so that a sine and a cosine of one angle share it.
template <auto Function, class Real> Real of_reduced(Real x) {
  const Real usual = Function(reduce(x));
  if (fabs(x) > largest_simple_angle<Real> && fabs(x) < infinity<Real>) [[unlikely]]
    return of_large<Function>(x);
  return usual;
}

/// sin(quarters * pi/2 + r). Adding zero to the cube keeps the sign of -0, since the tail is negative.
template <class Real> Real sine_of(Real r, std::uint32_t quarters) {
  const Real square = r * r, sine = mad(mad(square, r, Real{0}), sin_tail(square), r);
  const Real cosine = horner(square, Real{1}, Real{-0.5}, cos_tail(square));
  const Real value = (quarters & 1) != 0 ? cosine : sine;
  return (quarters & 2) != 0 ? -value : value;
}

template <class Real> Real sine(Real x) {
  return of_reduced<[](Angle<Real> angle) { return sine_of(angle.rest, angle.quarters); }>(x);
}

template <class Real> Real cosine(Real x) {
  return of_reduced<[](Angle<Real> angle) { return sine_of(angle.rest, angle.quarters + 1); }>(x);
}

template <class Real> Real tangent(Real x) {
  return of_reduced<[](Angle<Real> angle) {
    const Real size = fabs(angle.rest), square = size * size;
    const auto [high, low] = exact_sum(size, size * square * tan_tail(square));
    const Real estimate = reciprocal_of(high);
    const Real inverse = mad(mad(-low, estimate, fused(-high, estimate, Real{1})), estimate, estimate);
    return (angle.quarters & 1) != 0 ? -copysign(inverse, angle.rest) : copysign(high, angle.rest);
  }>(x);
}

/// quarters * pi/2 + first + second, where the last is small.
template <class Real> Real past_quarters(Real quarters, Real first, Real second) {
  constexpr Pair<Real> half_pi = {std::numbers::pi_v<Real> / 2, either<Real>(-0x1.777a5cp-25F, 0x1.1a62633145c07p-54)};
  const auto [high, low] = exact_sum(quarters * half_pi.high, first);
  return high + (mad(quarters, half_pi.low, second) + low);
}

/// asin(size) if that is at most 1/2, and else acos(size).
template <class Real> Pair<Real> nearer_arc(Real size) {
  const bool is_steep = size > Real{0.5};
  const Real square = is_steep ? (1 - size) / 2 : size * size, line = is_steep ? 2 * std::sqrt(square) : size;
  return {line, line * square * asin_tail(square)};
}

template <class Real> Real arc_sine(Real x) {
  const auto [line, curve] = nearer_arc(fabs(x));
  return copysign(fabs(x) > Real{0.5} ? past_quarters(Real{1}, -line, -curve) : line + curve, x);
}

template <class Real> Real arc_cosine(Real x) {
  const auto [line, curve] = nearer_arc(fabs(x));
  const bool is_steep = fabs(x) > Real{0.5};
  const Real sign = is_steep == (x < 0) ? -1 : 1;
  return past_quarters(Real(!is_steep ? 1 : x < 0 ? 2 : 0), sign * line, sign * curve);
}

/// quarters * pi/2 + atan(slope), for a slope within 1.
template <class Real> Real arc_from(Real quarters, Real slope) {
  const Real square = slope * slope;
  return past_quarters(quarters, slope, slope * square * atan_tail(square));
}

template <class Real> Real arc_tangent(Real x) {
  const Real size = fabs(x);
  return copysign(
      arc_from(Real(size > 1 ? 1 : 0), size > 1 ? -reciprocal_of(size > Real{0x1p100} ? Real{0x1p100} : size) : size),
      x);
}

template <class Real> Real direction(Real y, Real x) {
  const Real across = fabs(x), up = fabs(y);
  const bool is_steep = up > across, is_left = std::signbit(x);
  const Real quotient = (is_steep ? across : up) / (is_steep ? up : across);
  const Real slope = up != across ? quotient : up == 0 ? 0 : 1;
  return copysign(arc_from(Real(is_steep ? 1 : is_left ? 2 : 0), is_steep != is_left ? -slope : slope), y);
}

}  // namespace

WEFT_UNARY(sin, sine)
WEFT_UNARY(cos, cosine)
WEFT_UNARY(tan, tangent)
WEFT_UNARY(asin, arc_sine)
WEFT_UNARY(acos, arc_cosine)
WEFT_UNARY(atan, arc_tangent)
WEFT_BINARY(atan2, direction)
