// The program of each function of <cmath> that is not exact, for `long double`.
#pragma once

#include "compiler/devicelib/math/wide_formulas.hpp"

// clang-format off
#define WEFT_WIDE_UNARY_FUNCTIONS(X) \
  X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(sin) X(cos) X(tan) X(asin) X(acos) \
  X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(tgamma) X(lgamma)
#define WEFT_WIDE_BINARY_FUNCTIONS(X) X(pow) X(hypot) X(atan2)
// clang-format on

namespace wide {

/// The number of each function's first step.
struct Starts {
#define WEFT_DECLARE(name) unsigned name = 0;
  WEFT_WIDE_UNARY_FUNCTIONS(WEFT_DECLARE)
  WEFT_WIDE_BINARY_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
};

class Functions : public Formulas {
 public:
  Starts starts;

  constexpr Functions() {
    const Value x = argument(x_register), y = argument(y_register);
#define WEFT_RECORD_UNARY(name) starts.name = step_count, reject_nan(x), finish(name(x));
#define WEFT_RECORD_BINARY(name) starts.name = step_count, finish(name(x, y));
    WEFT_WIDE_UNARY_FUNCTIONS(WEFT_RECORD_UNARY)
    WEFT_WIDE_BINARY_FUNCTIONS(WEFT_RECORD_BINARY)
#undef WEFT_RECORD_UNARY
#undef WEFT_RECORD_BINARY
  }

 private:
  constexpr void reject_nan(const Value& x) { finish_with_nan_if(at_least(exponent_of(x), nan_exponent)); }
  /// Returns a zero with its own sign.
  constexpr void keep_zero(const Value& x) { finish_if(is_zero(x), x); }

  constexpr Value exp(const Value& x) { return exponential(x); }
  constexpr Value exp10(const Value& x) { return exponential(x * ln10); }

  constexpr Value exp2(const Value& x) {
    constexpr double beyond_range = 20'000;
    finish_if(less(beyond_range, x), infinite);
    finish_if(less(x, -beyond_range), 0);
    const Value whole = nearest(x), power = exponential((x - whole) * ln2);
    return power * two_to_the(whole);
  }

  constexpr Value expm1(const Value& x) {
    keep_zero(x);
    return exponential(x, 1);
  }

  constexpr Value log(const Value& x) {
    finish_with_nan_if(less(x, 0));
    return logarithm(x);
  }

  constexpr Value log2(const Value& x) { return log(x) * log2e; }
  constexpr Value log10(const Value& x) { return log(x) * log10e; }

  constexpr Value log1p(const Value& x) {
    keep_zero(x);
    finish_with_nan_if(less(x, -1));
    return logarithm(x, 1);
  }

  constexpr Value pow(const Value& x, const Value& y) {
    finish_if(is_zero(y), 1);
    finish_if(is_zero(x - 1), 1);
    reject_nan(x);
    reject_nan(y);
    when(less(x, 0), [&] { when(less(-infinite, x), [&] { finish_with_nan_if(is_not_zero(modulo(y, 1))); }); });
    Value result = logarithm(magnitude(x));
    result = exponential(result * y);
    finish_if(less(magnitude(modulo(y, 2)), 1), result);
    return result * sign_of(x);
  }

  constexpr Value cbrt(const Value& x) {
    keep_zero(x);
    finish_if(is_infinite(magnitude(x)), x);
    Value estimate = logarithm(magnitude(x));
    estimate = exponential(estimate * third) * sign_of(x);
    return multiply_add(x / (estimate * estimate) - estimate, third, estimate);
  }

  constexpr Value hypot(const Value& x, const Value& y) {
    finish_if(is_zero(exponent_of(x) - infinite_exponent), infinite);
    finish_if(is_zero(exponent_of(y) - infinite_exponent), infinite);
    reject_nan(x);
    reject_nan(y);
    return root(multiply_add(x, x, y * y));
  }

  constexpr Quarters finite_angle(const Value& x) {
    finish_with_nan_if(is_infinite(magnitude(x)));
    return quarters_of(x);
  }

  constexpr Value sin(const Value& x) {
    keep_zero(x);
    const Quarters turned = finite_angle(x);
    return sine(turned.whole, turned.rest);
  }

  constexpr Value cos(const Value& x) {
    const Quarters turned = finite_angle(x);
    return sine(turned.whole + 1, turned.rest);
  }

  constexpr Value tan(const Value& x) {
    keep_zero(x);
    const Quarters turned = finite_angle(x);
    const Value cosine = sine(turned.whole + 1, turned.rest);
    return sine(turned.whole, turned.rest) / cosine;
  }

  /// sqrt(1 - x^2)
  constexpr Value other_side(const Value& x) {
    const Value square = (1 - x) * (x + 1);
    finish_with_nan_if(less(square, 0));
    return magnitude(root(square));
  }

  constexpr Value asin(const Value& x) { return angle(x, other_side(x)); }
  constexpr Value acos(const Value& x) { return angle(other_side(x), x); }
  constexpr Value atan(const Value& x) { return angle(x, variable(1)); }

  constexpr Value atan2(const Value& y, const Value& x) {
    reject_nan(y);
    reject_nan(x);
    return angle(y, x);
  }

  constexpr Value sinh(const Value& x) {
    const Value excess = exponential(magnitude(x), 1), sum = excess / (excess + 1) + excess;
    return sum * sign_of(x) * 0.5;
  }

  constexpr Value cosh(const Value& x) {
    const Value power = exponential(x);
    return (1 / power + power) * 0.5;
  }

  constexpr Value tanh(const Value& x) {
    const Value excess = exponential(magnitude(x + x), 1), size = excess / (excess + 2);
    return size * sign_of(x);
  }

  constexpr Value asinh(const Value& x) {
    Value size = root(multiply_add(x, x, 1)) + 1;
    size = x * x / size;
    size = logarithm(magnitude(x) + size, 1);
    return size * sign_of(x);
  }

  constexpr Value acosh(const Value& x) {
    finish_with_nan_if(less(x, 1));
    Value excess = x - 1;
    excess = root(excess * (x + 1)) + excess;
    return logarithm(excess, 1);
  }

  constexpr Value atanh(const Value& x) {
    Value size = magnitude(x);
    finish_with_nan_if(less(1, size));
    size = size / (1 - size);
    size = logarithm(size + size, 1);
    return size * sign_of(x) * 0.5;
  }

  constexpr Value erf(const Value& x) {
    const Value size = magnitude(x);
    when(less(size, 2), [&] { finish(small_erf(x)); });
    const Value rest = large_erfc(size);
    return (1 - rest) * sign_of(x);
  }

  constexpr Value erfc(const Value& x) {
    const Value size = magnitude(x);
    when(less(size, 2), [&] { finish(1 - small_erf(x)); });
    finish_if(less(200, x), 0);
    const Value rest = large_erfc(size);
    finish_if(less(0, x), rest);
    return 2 - rest;
  }

  /// The argument for which the gamma functions are computed. Euler's reflection formula takes a negative x to 1 - x.
  constexpr Value reflected(const Value& x) {
    Value positive = x;
    when(less(x, 0), [&] { positive = 1 - x; });
    return positive;
  }

  constexpr Value tgamma(const Value& x) {
    Value product = variable(1), result = shifted_lgamma(reflected(x), product);
    result = exponential(result) / product;
    finish_if(at_least(x, 0), result);
    product = sine_of_half_turns(x);
    finish_with_nan_if(is_zero(product));
    return pi / (product * result);
  }

  constexpr Value lgamma(const Value& x) {
    // Next to the two zeros, Stirling's formula would cancel.
    when(less(magnitude(x - 2), 0.125), [&] { finish(lgamma_near_two(x - 2)); });
    when(less(magnitude(x - 1), 0.125), [&] {
      const Value log_x = logarithm(x);
      finish(lgamma_near_two(x - 1) - log_x);
    });
    finish_if(is_infinite(magnitude(x)), infinite);
    Value product = variable(1), result = shifted_lgamma(reflected(x), product);
    when(less(x, 0), [&] {
      const Value ratio = sine_of_half_turns(x);
      product = ratio / (product * pi);
      result = -result;
    });
    product = logarithm(magnitude(product));
    return result - product;
  }
};

}  // namespace wide
