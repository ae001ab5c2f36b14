// The formulas that the functions of <cmath> share for `long double`. With 127 bits, they can afford to be plain.
//
// Infinities are huge numbers here, and dividing by zero gives one. No argument is a NaN.
#pragma once

#include "compiler/devicelib/math/long_double_constants.hpp"

namespace wide {

constexpr Value nearest(const Value& a, const Value& factor = 1) { return Value::of(Action::nearest_whole, a, factor); }
constexpr Value exponent_of(const Value& a, const Value& factor = 1) { return Value::of(Action::exponent, a, factor); }
constexpr Value two_to_the(const Value& whole) { return Value::of(Action::power_of_two, whole); }
constexpr Value sign_of(const Value& x) { return Value::of(Action::sign, x); }
constexpr Value magnitude(const Value& x) { return x * sign_of(x); }
/// x less the nearest multiple of a power of two.
constexpr Value modulo(const Value& x, double period) { return subtract_product(x, nearest(x, 1 / period), period); }

// Two of Newton's steps make 80 bits of a float's estimate, and the remainder supplies the rest.
constexpr Value operator/(const Value& a, const Value& b) {
  Value reciprocal = Value::of(Action::estimate_reciprocal, b);
  for (int step = 0; step < 2; ++step)
    reciprocal = multiply_add(subtract_product(1, b, reciprocal), reciprocal, reciprocal);
  const Value quotient = a * reciprocal;
  return multiply_add(subtract_product(a, b, quotient), reciprocal, quotient);
}

constexpr Value root(const Value& x) {
  Value reciprocal = Value::of(Action::estimate_reciprocal_root, x);
  for (int step = 0; step < 2; ++step) {
    const Value error = subtract_product(1, x * reciprocal, reciprocal);
    reciprocal = multiply_add(error * 0.5, reciprocal, reciprocal);
  }
  const Value estimate = x * reciprocal, rest = subtract_product(x, estimate, estimate);
  return multiply_add(rest * 0.5, reciprocal, estimate);
}

class Formulas : public Recorder {
 protected:
  static constexpr Wide infinite = two_to_the(infinite_exponent);

  constexpr Condition is_infinite(const Value& size) { return at_least(size, two_to_the(infinite_exponent / 2)); }

  /// e^x - `less_by`, which is 0 or 1.
  constexpr Value exponential(Value x, double less_by = 0) {
    constexpr double beyond_range = 40'000;
    assign_if(less(beyond_range, x), x, beyond_range);
    assign_if(less(x, -beyond_range), x, -beyond_range);
    Value scale = nearest(x, log2e);
    x = subtract_product(subtract_product(x, scale, ln2_high), scale, ln2_low);
    scale = two_to_the(scale);
    x = polynomial(expm1_, x) * x;
    return less_by == 0 ? multiply_add(x, scale, scale) : multiply_add(x, scale, scale - less_by);
  }

  /// log(`offset` + x), where the offset is 0 or 1 and the sum is not negative.
  constexpr Value logarithm(const Value& x, double offset = 0) {
    const Value sum = x + offset, exponent = exponent_of(sum, 1.4142135623730951);
    Value result = two_to_the(-exponent);
    result = multiply_add(x, result, multiply_add(result, offset, -1));
    result = result / (result + 2);
    result = polynomial(atanh_, result * result) * result;
    result = multiply_add(exponent, ln2, result + result);
    assign_if(is_zero(sum), result, -infinite);
    assign_if(is_infinite(sum), result, sum);
    return result;
  }

  /// The angle of the point (x, y), from -pi to pi.
  constexpr Value angle(const Value& y, const Value& x) {
    // Adding the radius to x halves the angle.
    Value result = magnitude(x), halvings = variable(0);
    repeat_while([&] { return less(halvings, 3); },
                 [&] {
                   result = result + root(multiply_add(result, result, y * y));
                   halvings = halvings + 1;
                 });
    result = magnitude(y) / result;
    result = polynomial(atanh_, subtract_product(0, result, result)) * result * 8;
    when(less(sign_of(x), 0), [&] { result = pi - result; });
    return magnitude(result) * sign_of(y);
  }

  /// An angle of `whole` + `rest` quarter turns, with the rest from -1/2 to 1/2.
  struct Quarters {
    Value whole, rest;
  };

  /// Payne and Hanek's method. Each half of x times each word of 2/pi is exact, and so is a sum that cancels.
  constexpr Quarters quarters_of(const Value& x) {
    Quarters sum{variable(0), variable(0)};
    Value word = exponent_of(x);
    Value high = nearest(x, two_to_the(56 - word));
    high = high * two_to_the(word - 56);
    // Earlier words would add whole turns.
    word = nearest(word - (114 + 31.5), 1.0 / 64);
    assign_if(less(word, 0), word, 0);
    const Value end = word + 7;
    const auto add_product = [&](const Value& half) {
      sum.rest = sum.rest + modulo(half * Value::of(Action::word_of_two_over_pi, word), 4);
      const Value whole = nearest(sum.rest);
      sum.rest = sum.rest - whole;
      sum.whole = sum.whole + whole;
    };
    repeat_while([&] { return less(word, end); },
                 [&] {
                   add_product(high);
                   add_product(x - high);
                   word = word + 1;
                 });
    return sum;
  }

  /// The sine of `whole` + `rest` quarter turns.
  constexpr Value sine(const Value& whole, const Value& rest) {
    // Mirrors the angle into the range from -1 to 1.
    const Value quarter = modulo(whole, 4), evenness = 1 - magnitude(quarter);
    Value x = evenness * rest;
    when(is_zero(evenness), [&] { x = quarter * (1 - magnitude(rest)); });
    x = x * half_pi;
    return polynomial(sine_, x * x) * x;
  }

  /// sin(pi * x)
  constexpr Value sine_of_half_turns(const Value& x) {
    const Value whole = nearest(x, 2);
    return sine(whole, multiply_add(x, 2, -whole));
  }

  /// erf(x), for |x| up to 2.
  constexpr Value small_erf(const Value& x) { return polynomial(erf_, x * x) * x; }

  /// erfc(x), for x from 2 up, by the even part of Laplace's continued fraction.
  constexpr Value large_erfc(const Value& x) {
    const Value square = x * x;
    Value depth = nearest(Value::of(Action::estimate_reciprocal, square), 480) + 20;
    Value numerator = variable(1), denominator = variable(0);
    repeat_while([&] { return less(0, depth); },
                 [&] {
                   const Value half_less = depth - 0.5;
                   denominator = half_less * depth * denominator;
                   const Value next = multiply_add(multiply_add(half_less, 2, square - 0.5), numerator, -denominator);
                   denominator = numerator;
                   numerator = next;
                   depth = depth - 1;
                 });
    denominator = denominator / numerator * x;
    return exponential(-square) * denominator * two_over_root_pi * 0.5;
  }

  /// Returns the logarithm of gamma(x) * `product`, for x from 0 up. The product, which must start as 1, takes the
  /// factors that bring x into the range of Stirling's formula.
  constexpr Value shifted_lgamma(Value x, Value& product) {
    repeat_while([&] { return less(x, 32); },
                 [&] {
                   product = product * x;
                   x = x + 1;
                 });
    Value sum = 1 / x;
    sum = multiply_add(polynomial(stirling_, sum * sum), sum, log_root_two_pi);
    const Value log_x = logarithm(x);
    return multiply_add(x - 0.5, log_x, sum - x);
  }

  /// lgamma(2 + x), for |x| up to 1/8.
  constexpr Value lgamma_near_two(const Value& x) { return polynomial(lgamma_, x) * x; }

 private:
  Series expm1_ = store(expm1_terms), atanh_ = store(atanh_terms), sine_ = store(sine_terms), erf_ = store(erf_terms),
         stirling_ = store(stirling_terms), lgamma_ = store(lgamma_terms);
};

}  // namespace wide
