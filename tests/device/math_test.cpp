// <cmath>, against the host's long double. The bounds are those of OpenCL's full profile.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <sstream>

namespace weft_test {
namespace {

using Exact = long double;

template <class Real> using Bits = std::conditional_t<sizeof(Real) == 4, u32, u64>;

template <class Real> std::vector<Real> special_values() {
  using limits = std::numeric_limits<Real>;
  std::vector<Real> values;
  for (const Real magnitude : {Real(0),
                               Real(0.5),
                               std::nextafter(Real(0.5), Real(0)),
                               Real(1),
                               Real(1.5),
                               Real(2),
                               Real(2.5),
                               Real(3),
                               Real(10),
                               Real(3.141592653589793),
                               Real(1.5707963267948966),
                               Real(1e-10),
                               Real(88),
                               Real(700),
                               Real(8388609),
                               1 / limits::epsilon() - Real(0.5),  // The greatest that is not whole.
                               1 / limits::epsilon() + 1,
                               Real(1e18),
                               Real(1e22),
                               limits::epsilon(),
                               limits::denorm_min(),
                               limits::min() / 4,
                               limits::min() / 1000,
                               limits::min(),
                               Real(4.08e36),  // Its float lgamma is nearly the largest result.
                               limits::max(),
                               limits::infinity(),
                               limits::quiet_NaN()})
    values.insert(values.end(), {magnitude, -magnitude});
  return values;
}

/// In turn: any bits at all, then values within 1, 10, 200 and 100,000 of zero.
template <class Real> Real random_value(u32 seed) {
  const u64 bits = scramble_wide(seed);
  if (seed % 5 == 0) {
    const Real any = std::bit_cast<Real>(static_cast<Bits<Real>>(bits));
    return std::isnan(any) ? 0 : any;  // Functions may treat a signalling NaN in either way.
  }
  constexpr Exact ranges[] = {0, 1, 10, 200, 1e5};
  return static_cast<Real>(static_cast<i64>(bits) * 0x1p-63L * ranges[seed % 5]);
}

template <class Real> struct Operands {
  Real x, y;
};

template <class Real> std::vector<Operands<Real>> all_operands() {
  std::vector<Operands<Real>> operands;
  const std::vector<Real> special = special_values<Real>();
  for (const Real x : special)
    for (const Real y : special) operands.push_back({x, y});
  // Normal operands, with denormals on the way to their remainder.
  for (u32 i = 0; i < 600; ++i) {
    const auto small = [](u32 seed, u32 binades) {
      const Real significand =
          std::copysign(Real{1}, random_value<Real>(5 * seed + 2)) + random_value<Real>(5 * seed + 1) / 2;
      return std::ldexp(2 * significand * std::numeric_limits<Real>::min(), scramble(seed) % binades);
    };
    operands.push_back({small(2 * i, i % 3 == 0 ? 240 : 8), small(2 * i + 1, i % 2 == 0 ? 130 : 4)});
  }
  const u32 samples = full_tests_wanted() ? 500'000 : 5000;
  for (u32 i = 0; i < samples; ++i) operands.push_back({random_value<Real>(i), random_value<Real>(scramble(i))});
  return operands;
}

template <class Real> bool is_denormal(Real value) { return std::fpclassify(value) == FP_SUBNORMAL; }

/// With a bound of 0 it must be correctly rounded. NaN, infinities and the sign of zero must match.
template <class Real> bool within_ulps(Real got, Exact exact, double bound) {
  using limits = std::numeric_limits<Real>;
  const auto rounded = static_cast<Real>(exact);
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got);
  if (bound == 0 || exact == 0 || std::isinf(rounded))
    return got == rounded && std::signbit(got) == std::signbit(exact);
  const Exact ulp = std::ldexp(Exact{1}, std::max(std::ilogb(exact), limits::min_exponent - 1) - limits::digits + 1);
  constexpr bool reference_rounds_too = std::numeric_limits<Exact>::digits == limits::digits;  // as on Apple's chips
  return std::abs(got - exact) <= (reference_rounds_too ? bound + 1 : bound) * ulp;
}

/// Whether every kind of operation keeps them. A driver may flush in some and not in others.
template <class Real> bool keeps_denormals(const queue& q) {
  using limits = std::numeric_limits<Real>;
  struct Inputs {
    Real tiny = 4 * limits::denorm_min(), small = limits::min(), zero = 0, half = 0.5, huge = limits::max() / 2;
    float narrow = 4 * std::numeric_limits<float>::denorm_min();
  };
  const auto operate = [](const Inputs& in) {
    const auto [tiny, small, zero, half, huge, narrow] = in;
    return std::array<Real, 19>{tiny + zero,
                                small - tiny,
                                tiny * huge,
                                small * half,
                                std::fma(tiny, half, tiny),
                                std::fma(small, half, zero),
                                tiny / half,
                                small / (half + 1.5F),
                                std::sqrt(tiny),
                                std::fmin(tiny, half),
                                std::fmax(tiny, zero),
                                std::floor(-tiny),
                                std::ceil(tiny),
                                static_cast<Real>(tiny == zero),
                                static_cast<Real>(tiny > zero),
                                static_cast<Real>(std::fabs(tiny) > zero),
                                static_cast<Real>(narrow),
                                static_cast<Real>(static_cast<float>(static_cast<Real>(narrow) * half)),
                                std::ldexp(small, static_cast<int>(zero) - 2)};
  };
  const buffer in(q, std::vector<Inputs>(1));
  buffer<decltype(operate({}))> out(q, 1);
  q.for_each(1, [operate, in = in.data(), out = out.data()](std::size_t) { *out = operate(*in); });
  return q.read(out)[0] == operate({});
}

template <class Real> Real flushed(Real value) { return is_denormal(value) ? std::copysign(Real{0}, value) : value; }

template <class Real> class Checker {
 public:
  explicit Checker(const queue& q) : q_(q), on_device_(q, operands_) {}

  /// `function` takes one or two reals of any type.
  template <class Function> void approximate(const char* name, double ulps, Function function) {
    compare(name, ulps, evaluate(function), on_host<Exact, Function>, on_host<Real, Function>);
  }

  /// For what has one right answer, which the host's own `Real` gives.
  template <class Function> void exact(const char* name, Function function) {
    compare(name, 0, evaluate(function), on_host<Real, Function>, on_host<Real, Function>);
  }

 private:
  using Reference = Exact (*)(Real, Real);

  template <class T, class Function> static T call(Function function, T x, T y) {
    if constexpr (std::is_invocable_v<Function, T>) {
      return static_cast<T>(function(x));
    } else {
      return static_cast<T>(function(x, y));
    }
  }

  template <class T, class Function> static Exact on_host(Real x, Real y) { return call<T>(Function{}, x, y); }

  template <class Function> std::vector<Real> evaluate(Function) {
    buffer<Real> results(q_, operands_.size());
    q_.for_each(results.size(), [in = on_device_.data(), out = results.data()](std::size_t i) {
      out[i] = call<Real>(Function{}, in[i].x, in[i].y);
    });
    return q_.read(results);
  }

  void compare(const char* name, double ulps, const std::vector<Real>& results, Reference reference,
               Reference hosts_own) {
    // The host's result is right by definition, though glibc's cbrt may be off by 4 ULP.
    const auto is_right = [&](Real got, Real x, Real y) {
      return within_ulps(got, reference(x, y), ulps) || within_ulps(got, hosts_own(x, y), 0);
    };
    // Any denormal may count as zero: an operand, the result, or a result that would have been right.
    const auto is_right_with_flushing = [&](Real got, Real x, Real y) {
      const Real largest_denormal = std::nextafter(std::numeric_limits<Real>::min(), Real{0});
      for (const Real a : {x, flushed(x)}) {
        for (const Real b : {y, flushed(y)}) {
          const auto exact = static_cast<Real>(reference(a, b));
          const bool may_be_denormal = is_denormal(exact) || is_right(std::copysign(largest_denormal, exact), a, b);
          if (is_right(got, a, b) || is_right(flushed(got), a, b) || (got == 0 && may_be_denormal)) return true;
        }
      }
      return false;
    };
    int wrong = 0;
    std::ostringstream examples;
    examples.precision(std::numeric_limits<Real>::max_digits10);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto [x, y] = operands_[i];
      if (is_right(results[i], x, y) || (!keeps_denormals_ && is_right_with_flushing(results[i], x, y))) continue;
      if (++wrong <= 4)
        examples << "\n  x = " << x << ", y = " << y << " gives " << results[i] << ", not " << reference(x, y);
    }
    EXPECT_EQ(wrong, 0) << name << " is off by more than " << ulps << " ULP:" << examples.str();
  }

  queue q_;
  bool keeps_denormals_ = keeps_denormals<Real>(q_);
  std::vector<Operands<Real>> operands_ = all_operands<Real>();
  buffer<Operands<Real>> on_device_;
};

template <class Real> void check_trigonometry(Checker<Real> check) {
  check.approximate("sin", 4, [](auto x) { return std::sin(x); });
  check.approximate("cos", 4, [](auto x) { return std::cos(x); });
  check.approximate("tan", 5, [](auto x) { return std::tan(x); });
  check.approximate("asin", 4, [](auto x) { return std::asin(x); });
  check.approximate("acos", 4, [](auto x) { return std::acos(x); });
  check.approximate("atan", 5, [](auto x) { return std::atan(x); });
  check.approximate("atan2", 6, [](auto x, auto y) { return std::atan2(x, y); });
  // An optimiser may merge the two calls into one of sincos.
  check.approximate("sin_times_cos", 17, [](auto x) { return std::sin(x) * std::cos(x); });
}

template <class Real> void check_hyperbolic_functions(Checker<Real> check) {
  check.approximate("sinh", 4, [](auto x) { return std::sinh(x); });
  check.approximate("cosh", 4, [](auto x) { return std::cosh(x); });
  check.approximate("tanh", 5, [](auto x) { return std::tanh(x); });
  check.approximate("asinh", 4, [](auto x) { return std::asinh(x); });
  check.approximate("acosh", 4, [](auto x) { return std::acosh(x); });
  check.approximate("atanh", 5, [](auto x) { return std::atanh(x); });
}

template <class Real> void check_exponentials_and_powers(Checker<Real> check) {
  check.approximate("exp", 3, [](auto x) { return std::exp(x); });
  check.approximate("exp2", 3, [](auto x) { return std::exp2(x); });
  check.approximate("expm1", 3, [](auto x) { return std::expm1(x); });
  check.approximate("log", 3, [](auto x) { return std::log(x); });
  check.approximate("log2", 3, [](auto x) { return std::log2(x); });
  check.approximate("log10", 3, [](auto x) { return std::log10(x); });
  check.approximate("log1p", 2, [](auto x) { return std::log1p(x); });
  check.approximate("pow", 16, [](auto x, auto y) { return std::pow(x, y); });
  // An optimiser may turn this one into a call of exp10.
  check.approximate("pow_of_10", 16, [](auto x) { return std::pow(decltype(x){10}, x); });
  check.approximate("cbrt", 2, [](auto x) { return std::cbrt(x); });
  check.approximate("hypot", 4, [](auto x, auto y) { return std::hypot(x, y); });
}

template <class Real> void check_special_functions(Checker<Real> check) {
  check.approximate("erf", 16, [](auto x) { return std::erf(x); });
  check.approximate("erfc", 16, [](auto x) { return std::erfc(x); });
  check.approximate("tgamma", 16, [](auto x) { return std::tgamma(x); });
  // OpenCL sets no bound, since lgamma has zeros among the negative numbers.
  check.approximate("lgamma", 16, [](auto x) { return std::lgamma(std::abs(x)); });
}

template <class Real> void check_arithmetic(Checker<Real> check) {
  check.exact("divide", [](auto x, auto y) { return x / y; });
  check.exact("sqrt", [](auto x) { return std::sqrt(x); });
  check.exact("fma", [](auto x, auto y) { return std::fma(x, y, -x); });
  check.exact("fmod", [](auto x, auto y) { return std::fmod(x, y); });
  check.exact("remainder", [](auto x, auto y) { return std::remainder(x, y); });
  check.exact("remquo", [](auto x, auto y) {
    int quotient = 0;
    const auto rest = std::remquo(x, y, &quotient);
    return std::isnan(rest) ? rest : rest + static_cast<decltype(x)>(quotient % 8);  // Three bits are promised.
  });
  check.exact("fdim", [](auto x, auto y) { return std::fdim(x, y); });
  // Adding zero hides which of two zeros they chose, which C leaves open.
  check.exact("fmin", [](auto x, auto y) { return std::fmin(x, y) + 0; });
  check.exact("fmax", [](auto x, auto y) { return std::fmax(x, y) + 0; });
  check.exact("signs", [](auto x, auto y) { return std::copysign(std::fabs(x), -y); });
  check.exact("sign_of_negation", [](auto x, auto y) { return std::signbit(y < 0 ? -x : std::fabs(y)); });
  check.exact("times_zero", [](auto x) { return x * 0; });
}

template <class Real> void check_rounding(Checker<Real> check) {
  check.exact("floor", [](auto x) { return std::floor(x); });
  check.exact("ceil", [](auto x) { return std::ceil(x); });
  check.exact("trunc", [](auto x) { return std::trunc(x); });
  check.exact("round", [](auto x) { return std::round(x); });
  check.exact("rint", [](auto x, auto y) { return y < 0 ? std::rint(x) : std::nearbyint(x); });
  check.exact("lround", [](auto x, auto y) {
    return !(std::abs(x) < 1e18F) ? 0 : y < 0 ? std::lround(x) : std::llround(x);
  });
  check.exact("lrint", [](auto x, auto y) {
    return !(std::abs(x) < 1e18F) ? 0 : y < 0 ? std::lrint(x) : std::llrint(x);
  });
  check.exact("modf", [](auto x, auto y) {
    decltype(x) whole = 0;
    const auto fraction = std::modf(x, &whole);
    return y < 0 ? whole : fraction;
  });
}

template <class Real> void check_representation(Checker<Real> check) {
  check.exact("frexp", [](auto x, auto y) {
    int exponent = 0;
    const auto fraction = std::frexp(x, &exponent);
    return y < 0 && std::isfinite(x) ? static_cast<decltype(x)>(exponent) : fraction;
  });
  check.exact("ldexp", [](auto x, auto y) { return std::ldexp(x, std::abs(y) < 1e9F ? static_cast<int>(y) : 0); });
  check.exact("scalbn", [](auto x, auto y) { return std::scalbn(x, std::abs(y) < 1e9F ? static_cast<int>(y) : 0); });
  check.exact("ldexp_by_limits", [](auto x, auto y) {
    return std::ldexp(x, y < 0 ? std::numeric_limits<int>::min() : std::numeric_limits<int>::max());
  });
  check.exact("scalbln",
              [](auto x, auto y) { return std::scalbln(x, std::abs(y) < 1e18F ? static_cast<long>(y) : 0); });
  check.exact("logb", [](auto x) { return std::logb(x); });
  check.exact("ilogb", [](auto x) { return std::ilogb(x); });
  check.exact("nextafter", [](auto x, auto y) { return std::nextafter(x, y); });
  check.exact("nexttoward", [](auto x, auto y) { return y < 0 ? std::nexttoward(x, y) : std::nexttoward(x, 1); });
  // Apart, since a device may flush a denormal in one of these and not in the next.
  check.exact("classify", [](auto x) { return std::fpclassify(x); });
  check.exact("properties", [](auto x, auto y) {
    return std::isnan(x) << 4 | std::isinf(x) << 3 | std::isnormal(x) << 2 | std::signbit(x) << 1 |
           std::isunordered(x, y);
  });
  check.exact("compare", [](auto x, auto y) { return std::islessgreater(x, y) << 2 | (x != y) << 1 | (x <= y); });
}

SUITE_ON_EVERY_DEVICE(FloatMath);

TEST_P(FloatMath, Trigonometry) { check_trigonometry(Checker<float>(q)); }
TEST_P(FloatMath, HyperbolicFunctions) { check_hyperbolic_functions(Checker<float>(q)); }
TEST_P(FloatMath, ExponentialsAndPowers) { check_exponentials_and_powers(Checker<float>(q)); }
TEST_P(FloatMath, SpecialFunctions) { check_special_functions(Checker<float>(q)); }
TEST_P(FloatMath, Arithmetic) { check_arithmetic(Checker<float>(q)); }
TEST_P(FloatMath, Rounding) { check_rounding(Checker<float>(q)); }
TEST_P(FloatMath, Representation) { check_representation(Checker<float>(q)); }

SUITE_ON_EVERY_DEVICE(DoubleMath);

TEST_P(DoubleMath, Trigonometry) { check_trigonometry(Checker<double>(q)); }
TEST_P(DoubleMath, HyperbolicFunctions) { check_hyperbolic_functions(Checker<double>(q)); }
TEST_P(DoubleMath, ExponentialsAndPowers) { check_exponentials_and_powers(Checker<double>(q)); }
TEST_P(DoubleMath, SpecialFunctions) { check_special_functions(Checker<double>(q)); }
TEST_P(DoubleMath, Arithmetic) { check_arithmetic(Checker<double>(q)); }
TEST_P(DoubleMath, Rounding) { check_rounding(Checker<double>(q)); }
TEST_P(DoubleMath, Representation) { check_representation(Checker<double>(q)); }

}  // namespace
}  // namespace weft_test
