// Correctly rounded division, square root and fma, for targets that promise less.
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

/// The device's own estimate.
extern "C" [[gnu::const]] float approximate_rsqrtf(float x);

namespace {

using std::bit_cast;
using std::fma;

template <class Real, class Bits> struct Format {
  static constexpr int digits = std::numeric_limits<Real>::digits, bias = std::numeric_limits<Real>::max_exponent - 1;
  static constexpr Bits sign = Bits{1} << (sizeof(Bits) * 8 - 1), unit = Bits{1} << (digits - 1);
  static constexpr Bits infinity = sign - unit;

  /// Neither zero, infinite nor NaN. Read from the bits, since a device may flush denormals.
  static bool is_ordinary(Real x) { return (bit_cast<Bits>(x) & ~sign) - 1 < infinity - 1; }

  /// |x| is significand * 2^exponent, and the significand has `digits` bits.
  static std::pair<Bits, int> split(Real x) {
    const Bits bits = bit_cast<Bits>(x) & ~sign;
    const int field = static_cast<int>(bits >> (digits - 1));
    const int shift = field == 0 ? digits - std::bit_width(bits) : 0;
    return {((bits & (unit - 1)) << shift) | unit, (field == 0 ? 1 - shift : field) - bias - (digits - 1)};
  }

  /// The nearest number to significand * 2^exponent. The significand is not 0, and its top bit is clear.
  template <class Wide> static Real join(Bits signs, Wide significand, int exponent, int width) {
    const int field = exponent + width - 1 + bias;
    if (field >= 2 * bias + 1) return bit_cast<Real>(signs | infinity);
    const int dropped = width - digits + (field < 1 ? 1 - field : 0);
    if (dropped > width) return bit_cast<Real>(signs);
    const Wide rounded = dropped <= 0
                             ? significand << -dropped
                             : (significand + (Wide{1} << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    return bit_cast<Real>(signs | (static_cast<Bits>(rounded) + (field < 1 ? 0 : static_cast<Bits>(field - 1) * unit)));
  }
};

using Single = Format<float, std::uint32_t>;

int width_of(std::uint64_t x) { return static_cast<int>(std::bit_width(x)); }
int width_of(unsigned __int128 x) {
  return x >> 64 != 0 ? 64 + width_of(static_cast<std::uint64_t>(x >> 64)) : width_of(static_cast<std::uint64_t>(x));
}

template <class Real, class Bits, class Wide> Real soft_fma(Real a, Real b, Real c) {
  using F = Format<Real, Bits>;
  if (!F::is_ordinary(a) || !F::is_ordinary(b)) return a * b + c;
  if (!F::is_ordinary(c)) return c == 0 ? a * b : c;

  // Both terms get their top bit near the top of `Wide`, with room for a carry.
  constexpr int wide = sizeof(Wide) * 8, product_shift = wide - 3 - 2 * F::digits, addend_shift = wide - 3 - F::digits;
  const auto [a_bits, a_exponent] = F::split(a);
  const auto [b_bits, b_exponent] = F::split(b);
  const auto [c_bits, c_exponent] = F::split(c);
  Wide product = Wide{a_bits} * b_bits << product_shift, addend = Wide{c_bits} << addend_shift;
  const int product_exponent = a_exponent + b_exponent - product_shift, addend_exponent = c_exponent - addend_shift;
  const int exponent = product_exponent > addend_exponent ? product_exponent : addend_exponent;
  // The last bit remembers whether any was shifted out.
  const auto align = [](Wide x, int by) -> Wide {
    return by >= wide - 1 ? 1 : x >> by | (x << (wide - 1 - by) << 1 != 0 ? 1 : 0);
  };
  product = align(product, exponent - product_exponent);
  addend = align(addend, exponent - addend_exponent);

  const Bits product_sign = (bit_cast<Bits>(a) ^ bit_cast<Bits>(b)) & F::sign,
             addend_sign = bit_cast<Bits>(c) & F::sign;
  const Wide sum = product_sign == addend_sign ? product + addend
                   : product > addend          ? product - addend
                                               : addend - product;
  return sum == 0 ? 0 : F::join(product > addend ? product_sign : addend_sign, sum, exponent, width_of(sum));
}

/// Takes an estimate of 1 / b.
float refined_quotient(float a, float b, float estimate) {
  const float reciprocal = fma(fma(-b, estimate, 1.F), estimate, estimate), quotient = a * reciprocal;
  return fma(fma(-b, quotient, a), reciprocal, quotient);
}

float refined_root(float x) {
  const float reciprocal = approximate_rsqrtf(x), root = x * reciprocal;
  return fma(fma(-root, root, x), reciprocal * 0.5F, root);
}

[[gnu::cold, gnu::noinline]] float extreme_quotient(float a, float b) {
  // Where either is zero, infinite or NaN, only the other's sign matters.
  if (!Single::is_ordinary(a) || !Single::is_ordinary(b))
    return (Single::is_ordinary(a) ? std::copysign(1.F, a) : a) / (Single::is_ordinary(b) ? std::copysign(1.F, b) : b);
  const auto [a_bits, a_exponent] = Single::split(a);
  const auto [b_bits, b_exponent] = Single::split(b);
  const auto x = static_cast<float>(a_bits), y = static_cast<float>(b_bits), quotient = refined_quotient(x, y, 1 / y);
  // Two more bits say where the exact result lies, since this one may be a step off, or be rounded again as a denormal.
  const float rest = fma(-y, quotient, x);
  const auto [bits, exponent] = Single::split(quotient);
  const float half_step = bit_cast<float>((exponent - 1 + Single::bias) << 23) * y;
  const std::uint32_t quarters = std::fabs(rest) > half_step ? 3 : rest != 0 ? 1 : 0;
  const std::uint32_t longer = rest > 0 ? bits * 4 + quarters : bits * 4 - quarters;
  return Single::join((bit_cast<std::uint32_t>(a) ^ bit_cast<std::uint32_t>(b)) & Single::sign, longer,
                      exponent - 2 + a_exponent - b_exponent, static_cast<int>(std::bit_width(longer)));
}

[[gnu::cold, gnu::noinline]] float extreme_root(float x) {
  if (!Single::is_ordinary(x)) return x < 0 ? std::numeric_limits<float>::quiet_NaN() : x;
  if (std::signbit(x)) return std::numeric_limits<float>::quiet_NaN();
  const auto [bits, exponent] = Single::split(x);
  return refined_root(static_cast<float>(bits << (exponent & 1))) *
         bit_cast<float>(((exponent >> 1) + Single::bias) << 23);
}

// A step that overflows, or meets a zero or an infinity, gives NaN, which fails these tests. They also
// keep out the operands for which a step would underflow.
bool is_sound_root(float root) { return root >= 0x1p-50F; }

bool is_sound_quotient(float a, float b, float quotient) {
  // The reciprocal of a significand of all ones lies so near a tie that refining may not reach it.
  const bool is_refinable = (~bit_cast<std::uint32_t>(b) & (Single::unit - 1)) != 0;
  const bool in_range = std::fabs(a) >= 0x1p-100F, is_normal = std::fabs(quotient) >= 0x1p-125F;
  return is_refinable && in_range && is_normal;
}

}  // namespace

extern "C" {

float weft_c_exact_dividef(float a, float b) {
  const float quotient = refined_quotient(a, b, 1 / b);
  return is_sound_quotient(a, b, quotient) && std::fabs(b) <= 0x1p125F ? quotient : extreme_quotient(a, b);
}

float weft_c_exact_divide_by_rootf(float a, float x) {
  const float root = refined_root(x), quotient = refined_quotient(a, root, approximate_rsqrtf(x));
  return is_sound_root(root) && is_sound_quotient(a, root, quotient) ? quotient : extreme_quotient(a, extreme_root(x));
}

float weft_c_exact_sqrtf(float x) {
  const float root = refined_root(x);
  return is_sound_root(root) ? root : extreme_root(x);
}

[[gnu::cold]] float weft_c_soft_fmaf(float a, float b, float c) {
  return soft_fma<float, std::uint32_t, std::uint64_t>(a, b, c);
}
[[gnu::cold]] double weft_c_soft_fma(double a, double b, double c) {
  return soft_fma<double, std::uint64_t, unsigned __int128>(a, b, c);
}
}
