#include "compiler/devicelib/math/exponentials.hpp"

namespace {

using std::fabs;

/// erf for small x. The scale keeps a tiny product from being flushed to zero if it is rounded before the addition.
template <class Real> Real near_zero(Real x) { return mad(16 * x, erf_tail(x * x), 16 * x) * Real{0.0625}; }

template <class Real> Real error_function(Real x) {
  constexpr Real saturated = either<Real>(4, 6);
  const Real size = fabs(x), far = 1 - moderate_exponential(log_of_erfc((size > saturated ? saturated : size) - 1));
  return std::copysign(size < 1 ? near_zero(size) : size >= saturated ? 1 : far, x);
}

/// erfc, in Shepherd and Laframboise's form.
template <class Real> Real complement(Real x) {
  const Real size = fabs(x) > 28 ? 28 : fabs(x);
  const Real factor = divide(scaled_erfc(divide(size - 4, size + 4)), 1 + 2 * size);
  const Real tail = fine_exponential(exact_product(-size, size), factor);
  return size < Real{0.5} ? 1 - near_zero(x) : x < 0 ? 2 - tail : tail;
}

}  // namespace

WEFT_UNARY(erf, error_function)
WEFT_UNARY(erfc, complement)
