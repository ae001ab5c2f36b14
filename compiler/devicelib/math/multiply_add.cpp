// Multiply-adds, for devices whose own rounds twice.
#include "compiler/devicelib/math/float_format.hpp"

#include <cmath>

namespace {

using std::bit_cast;

int width_of(std::uint64_t x) { return static_cast<int>(std::bit_width(x)); }
int width_of(unsigned __int128 x) {
  return x >> 64 != 0 ? 64 + width_of(static_cast<std::uint64_t>(x >> 64)) : width_of(static_cast<std::uint64_t>(x));
}

template <class Real, class Wide> Real soft_fma(Real a, Real b, Real c) {
  using F = Format<Real>;
  using Bits = F::Bits;
  if (!F::is_ordinary(a) || !F::is_ordinary(b)) return a * b + c;
  if (!F::is_ordinary(c)) return c == 0 ? a * b : c;

  // The product and the addend get their top bit near the top of `Wide`, with room for a carry.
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

/// The first half of the digits. A product of two halves is exact.
template <class Real> Real upper_half(Real x) {
  using F = Format<Real>;
  return F::from_bits(F::bits_of(x) & ~typename F::Bits{0} << (F::digits + 1) / 2);
}

/// Adds what the product and the sum each lost, by Dekker's and Knuth's methods. It is a tenth of the work of
/// `soft_fma`, and differs from it only next to a tie or an underflow.
template <class Real> Real compensated_fma(Real a, Real b, Real c) {
  const Real a_high = upper_half(a), a_low = a - a_high, b_high = upper_half(b), b_low = b - b_high;
  const Real product = a * b,
             product_error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
  const Real sum = product + c, added = sum - product, sum_error = (product - (sum - added)) + (c - added);
  const Real error = product_error + sum_error;
  // The error is NaN after an infinity, and adding a zero error could change the sign of a zero sum.
  return std::fabs(error) > 0 ? sum + error : sum;
}

}  // namespace

extern "C" {

[[gnu::cold]] float weft_c_soft_fmaf(float a, float b, float c) { return soft_fma<float, std::uint64_t>(a, b, c); }
[[gnu::cold]] double weft_c_soft_fma(double a, double b, double c) {
  return soft_fma<double, unsigned __int128>(a, b, c);
}

[[gnu::cold]] float weft_c_compensated_fmaf(float a, float b, float c) { return compensated_fma(a, b, c); }
[[gnu::cold]] double weft_c_compensated_fma(double a, double b, double c) { return compensated_fma(a, b, c); }
}
