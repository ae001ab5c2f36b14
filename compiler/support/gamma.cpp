// libclc's tgamma is exp(lgamma(x)), which is accurate only where lgamma is small. The recurrence
// gamma(x + 1) = x gamma(x) brings every argument there.
#include <cmath>
#include <limits>

extern "C" float libclc_tgammaf(float x);
extern "C" double libclc_tgamma(double x);

namespace {

/// Keeps its rounding errors, since it may have nearly 200 factors.
template <class Real> struct Product {
  Real high, low = 0;

  void multiply(Real factor) {
    const Real rounded = high * factor;
    low = std::fma(low, factor, std::fma(high, factor, -rounded));
    high = rounded;
  }
};

/// Past `limit` the result is out of range, and `headroom` keeps the product in range up to there.
template <auto near_one, class Real> Real gamma_by_recurrence(Real x, Real limit, Real headroom) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  if (x == 0 || x > limit) return std::copysign(infinity, x);
  const Real whole = std::floor(x);
  if (x < 0 && x == whole) return std::numeric_limits<Real>::quiet_NaN();
  if (x < -limit) return std::floor(whole * Real{0.5}) * 2 == whole ? Real{0} : -Real{0};

  const bool rises = x < Real{0.5}, is_large = std::fabs(x) > 16;
  const Real scale = is_large ? 1 / headroom : 1;
  Product<Real> product{scale};
  while (x < Real{0.5}) product.multiply(x++);
  while (x > 2) product.multiply(--x);
  const Real rest = near_one(x), factors = product.high + product.low;
  return rises ? rest / factors * scale : rest * factors * (is_large ? headroom : 1);
}

}  // namespace

extern "C" {

float weft_c_tgammaf(float x) { return gamma_by_recurrence<libclc_tgammaf>(x, 44.F, 0x1p64F); }
double weft_c_tgamma(double x) { return gamma_by_recurrence<libclc_tgamma>(x, 186.0, 0x1p128); }
}
