// libclc's remainders pass through denormals when an operand is small, and so go wrong where a device
// flushes those. There, these divide with integers alone.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

extern "C" {

float libclc_fmodf(float x, float y);
float libclc_remainderf(float x, float y);
float libclc_remquof(float x, float y, int* quotient);
double libclc_fmod(double x, double y);
double libclc_remainder(double x, double y);
double libclc_remquo(double x, double y, int* quotient);
}

namespace {

using std::bit_cast;

template <class Real> class Division {
 public:
  Division(Real x, Real y) : x_(bit_cast<Bits>(x)), y_(bit_cast<Bits>(y)) {}

  /// Whether there is a remainder, and a denormal may come up on the way to it.
  bool is_near_zero() const {
    const Bits a = x_ & ~sign, b = y_ & ~sign;
    return std::min(a, b) < (2 * digits + 4) * unit && b != 0 && a < infinity && b <= infinity;
  }

  /// Also gives the quotient's sign and three lowest bits.
  Real rest(bool to_nearest, int* low_bits = nullptr) const {
    auto [left, place] = split(x_);
    const auto [half_divisor, last_place] = split(y_);
    const Bits divisor = 2 * half_divisor;
    Bits result = x_;
    unsigned quotient = 0;
    if ((x_ & ~sign) != 0 && place >= last_place - 1) {
      for (; place >= last_place; --place) {
        const bool fits = 2 * left >= divisor;
        left = 2 * left - (fits ? divisor : 0);
        quotient = 2 * quotient + (fits ? 1 : 0);
      }
      const bool rounds_up = to_nearest && 2 * left + (quotient & 1) > divisor;
      result = rounds_up ? (~x_ & sign) | join(divisor - left, place) : (x_ & sign) | join(left, place);
      quotient += rounds_up ? 1 : 0;
    }
    if (low_bits != nullptr) *low_bits = static_cast<int>(quotient & 7) * (((x_ ^ y_) & sign) != 0 ? -1 : 1);
    return bit_cast<Real>(result);
  }

 private:
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int digits = std::numeric_limits<Real>::digits;
  static constexpr Bits sign = Bits{1} << (sizeof(Bits) * 8 - 1), unit = Bits{1} << (digits - 1);
  static constexpr Bits infinity = sign - unit;

  /// A significand of `digits` bits, and the exponent field that goes with it: below 1 for a denormal.
  static std::pair<Bits, int> split(Bits bits) {
    const auto field = static_cast<int>((bits & ~sign) / unit);
    const int shift = field == 0 ? digits - static_cast<int>(std::bit_width(bits & ~sign)) : 0;
    return {(bits % unit << shift) | unit, std::max(field, 1) - shift};
  }

  /// A remainder needs no rounding. Its significand may have one bit too many, and then ends in a zero.
  static Bits join(Bits significand, int field) {
    if (significand == 0) return 0;
    const int shift = std::min(digits - static_cast<int>(std::bit_width(significand)), field - 1);
    return (shift < 0 ? significand >> -shift : significand << shift) + static_cast<Bits>(field - shift - 1) * unit;
  }

  Bits x_, y_;
};

template <auto usual, class Real, class... Quotient> Real rest_of(Real x, Real y, bool to_nearest, Quotient... out) {
  const Division division(x, y);
  return division.is_near_zero() ? division.rest(to_nearest, out...) : usual(x, y, out...);
}

}  // namespace

extern "C" {

float weft_c_fmodf(float x, float y) { return rest_of<libclc_fmodf>(x, y, false); }
float weft_c_remainderf(float x, float y) { return rest_of<libclc_remainderf>(x, y, true); }
float weft_c_remquof(float x, float y, int* quotient) { return rest_of<libclc_remquof>(x, y, true, quotient); }
double weft_c_fmod(double x, double y) { return rest_of<libclc_fmod>(x, y, false); }
double weft_c_remainder(double x, double y) { return rest_of<libclc_remainder>(x, y, true); }
double weft_c_remquo(double x, double y, int* quotient) { return rest_of<libclc_remquo>(x, y, true, quotient); }
}
