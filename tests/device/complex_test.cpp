// <complex>, against the host.
#include "fixture.hpp"

#include <array>
#include <complex>
#include <limits>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(ComplexMath);

template <class Real> void check_complex(const queue& q) {
  using Complex = std::complex<Real>;
  using Results = std::array<Complex, 9>;
  const auto compute = [](Complex a, Complex b) {
    return Results{a * b,
                   a / b,
                   Complex(std::abs(a), std::arg(a)),
                   std::exp(a),
                   std::log(a),
                   std::sqrt(a),
                   std::sin(a),
                   std::polar(std::norm(a), b.real()),
                   std::pow(a, b / Real(8))};
  };
  const auto inputs = test::generate(
      201, [](philox& random) { return Complex{random.uniform<Real>(-10, 10), random.uniform<Real>(-10, 10)}; });
  const buffer in(q, inputs);
  buffer<Results> out(q, 200);
  q.for_each(200, [compute, in = in.data(), out = out.data()](std::size_t i) { out[i] = compute(in[i], in[i + 1]); });
  const auto got = q.read(out);
  for (u32 i = 0; i < 200; ++i) {
    const Results expected = compute(inputs[i], inputs[i + 1]);
    for (u32 k = 0; k < expected.size(); ++k)
      ASSERT_LE(std::abs(got[i][k] - expected[k]), 32 * std::numeric_limits<Real>::epsilon() * std::abs(expected[k]))
          << "result " << k << " for " << inputs[i] << " and " << inputs[i + 1] << " is " << got[i][k];
  }
}

/// Includes both sides of each branch cut, and numbers whose squares overflow.
template <class Real> void check_more_complex(const queue& q) {
  using Complex = std::complex<Real>;
  const auto part = [](philox& random) {
    constexpr Real scales[] = {0, 1e-20F, 1e-3F, 1, 1, 3, 20, 1e25F};
    return scales[random() % 8] * random.uniform<Real>(-1, 1);
  };
  const auto any = [&](philox& random) { return Complex{part(random), part(random)}; };
  const auto moderate = [](philox& random) {
    return Complex{random.uniform<Real>(-3, 3), random.uniform<Real>(-1, 1)};
  };
  const test::trial options{.within = {.relative = 32 * std::numeric_limits<Real>::epsilon()}};
  const auto compute = [](Complex a, Complex b) {
    return std::array{std::asin(a),  std::acos(a),  std::atan(a),
                      std::asinh(a), std::acosh(a), std::atanh(a),
                      std::proj(a),  std::cos(b),   std::tan(b * Complex(0, 1)),
                      std::sinh(b),  std::cosh(b),  std::tanh(b),
                      std::log10(b)};
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, options, any, moderate));
}

/// Cases that the schoolbook formulas get wrong.
template <class Real> void check_complex_extremes(const queue& q) {
  using Complex = std::complex<Real>;
  constexpr Real huge = std::numeric_limits<Real>::max() / 4, infinity = std::numeric_limits<Real>::infinity();
  buffer data(q, std::vector<Complex>{{huge, huge}, {infinity, infinity}, {1, 0}, {0, 0}});
  q.for_each(1, [z = data.data()](std::size_t) {
    const Complex large = z[0], infinite = z[1], one = z[2], zero = z[3];
    z[0] = large / std::conj(large);
    z[1] = infinite * one;
    z[2] = one / zero;
    z[3] = std::abs(large) / huge;
  });
  const auto got = q.read(data);
  EXPECT_LT(std::abs(got[0] - Complex(0, 1)), 1e-6);
  EXPECT_EQ(got[1], Complex(infinity, infinity));
  EXPECT_EQ(got[2].real(), infinity);
  EXPECT_NEAR(got[3].real(), std::sqrt(2.0), 1e-6);
}

TEST_P(ComplexMath, FunctionsOfFloats) { check_complex<float>(q); }

TEST_P(ComplexMath, InverseAndHyperbolicFunctionsOfFloats) { check_more_complex<float>(q); }

TEST_P(ComplexMath, ExtremesOfFloats) { check_complex_extremes<float>(q); }

TEST_P(ComplexMath, FunctionsOfDoubles) { check_complex<double>(q); }

TEST_P(ComplexMath, InverseAndHyperbolicFunctionsOfDoubles) { check_more_complex<double>(q); }

TEST_P(ComplexMath, ExtremesOfDoubles) { check_complex_extremes<double>(q); }

}  // namespace
}  // namespace weft_test
