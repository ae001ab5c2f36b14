#include "tests/mathematics/played_device.hpp"

#include "compiler/devicelib/math/operations.hpp"

#include <algorithm>
#include <cstdlib>

extern "C" float weft_c_compensated_fmaf(float a, float b, float c);
extern "C" double weft_c_compensated_fma(double a, double b, double c);

namespace weft_test {
namespace {

/// Moves a result by up to so many ULP of a float, and by none if it is a power of two, as on any real device.
template <class Real> Real loosened(long double exact, double ulps) {
  static std::minstd_rand random(1);
  int exponent = 0;
  if (!played_device.is_loose || !std::isnormal(static_cast<Real>(exact)) ||
      std::fabs(std::frexp(exact, &exponent)) == 0.5)
    return static_cast<Real>(exact);
  const double before_rounding = sizeof(Real) == sizeof(float) ? ulps - 0.5 : ulps;
  return static_cast<Real>(exact +
                           std::ldexp(before_rounding * (static_cast<int>(random() % 5) - 2) / 2.0L, exponent - 24));
}

}  // namespace

template <class Real> std::vector<Real> sample_operands(std::uint32_t seed) {
  using limits = std::numeric_limits<Real>;
  using F = Format<Real>;
  std::mt19937_64 random(seed);
  const std::vector<Real> special = {0,
                                     0.5,
                                     1,
                                     2,
                                     3,
                                     10,
                                     1000,
                                     limits::denorm_min(),
                                     limits::min(),
                                     limits::max(),
                                     limits::infinity(),
                                     limits::quiet_NaN()};
  std::vector<Real> operands;
  // Two seeds that differ in their last bit give all pairs of them.
  const std::size_t count = 2 * special.size();
  for (std::size_t i = 0; i < count * count; ++i) {
    const std::size_t index = seed % 2 == 0 ? i % count : i / count;
    operands.push_back(index % 2 == 0 ? special[index / 2] : -special[index / 2]);
  }
  const auto between = [&](Real low, Real high) { return std::uniform_real_distribution<Real>(low, high)(random); };
  const int rounds = std::getenv("WEFT_FULL_TESTS") != nullptr ? 300'000 : 5000;
  for (int round = 0; round < rounds; ++round) {
    const Real any = F::from_bits(static_cast<F::Bits>(random())), small = std::exp2(between(-40, 0));
    operands.insert(operands.end(), {std::isnan(any) ? 0 : any, between(-1, 1), between(-8, 8), between(-110, 110),
                                     between(-750, 750), between(-1, 1) * std::exp2(between(-40, 40)),
                                     1 + between(-small, small), 2 + between(-small, small)});
    std::shuffle(operands.end() - 8, operands.end(), random);
  }
  return operands;
}

template std::vector<float> sample_operands(std::uint32_t seed);
template std::vector<double> sample_operands(std::uint32_t seed);

}  // namespace weft_test

using weft_test::loosened;
using weft_test::played_device;

extern "C" {

float optional_fmaf(float a, float b, float c) noexcept { return played_device.fuses ? std::fma(a, b, c) : a * b + c; }
double optional_fma(double a, double b, double c) noexcept {
  return played_device.fuses ? std::fma(a, b, c) : a * b + c;
}

float nearly_exact_fmaf(float a, float b, float c) noexcept {
  return played_device.fuses ? std::fma(a, b, c) : weft_c_compensated_fmaf(a, b, c);
}
double nearly_exact_fma(double a, double b, double c) noexcept {
  return played_device.fuses ? std::fma(a, b, c) : weft_c_compensated_fma(a, b, c);
}

float loose_dividef(float a, float b) noexcept {
  return played_device.is_loose && std::fabs(b) > 0x1p126F ? a * std::copysign(0.F, b)
                                                           : loosened<float>(static_cast<long double>(a) / b, 2.5);
}
double loose_divide(double a, double b) noexcept { return loosened<double>(static_cast<long double>(a) / b, 2.5); }
float loose_sqrtf(float x) noexcept { return loosened<float>(std::sqrt(static_cast<long double>(x)), 3); }
double loose_sqrt(double x) noexcept { return loosened<double>(std::sqrt(static_cast<long double>(x)), 3); }
bool has_nvidia_estimates() noexcept { return played_device.has_nvidia_estimates; }
float approximate_exp2f(float x) noexcept { return x < -126 ? 0 : std::exp2(x); }
float approximate_log2f(float x) noexcept { return std::log2(x); }
float approximate_rsqrtf(float x) noexcept { return loosened<float>(1 / std::sqrt(static_cast<long double>(x)), 2); }
}
