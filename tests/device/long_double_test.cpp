// `long double` runs in software, with the host's precision and layout.
#include "fixture.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <limits>

namespace weft_test {
namespace {

using Long = long double;
using Limits = std::numeric_limits<Long>;

SUITE_ON_EVERY_DEVICE(LongDouble);

/// Special values, and then numbers of both signs that use every digit.
std::vector<Long> operands(u32 seed) {
  std::vector<Long> values = tabulate(64, [&](u32 i) {
    return std::ldexp(static_cast<Long>(static_cast<i64>(scramble_wide(i + seed))) / 3, static_cast<int>(i % 16) - 68);
  });
  const Long special[] = {
      0, -0.0L, 1, -2.5L, Limits::denorm_min(), Limits::max(), -Limits::infinity(), Limits::quiet_NaN()};
  std::ranges::copy(special, values.begin() + seed % 4);
  return values;
}

class Comparer {
 public:
  explicit Comparer(const queue& q) : q_(q) {}

  /// `function` maps two numbers to an array of results, each of which may be `ulps` from the host's.
  void expect_host_results(int ulps, const auto& function) const {
    const std::vector<Long> xs = operands(0), ys = operands(101);
    const buffer x(q_, xs), y(q_, ys);
    buffer<decltype(function(0, 0))> out(q_, xs.size());
    q_.for_each(xs.size(), [function, x = x.data(), y = y.data(), out = out.data()](std::size_t i) {
      out[i] = function(x[i], y[i]);
    });
    const auto got = q_.read(out);
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const auto expected = function(xs[i], ys[i]);
      for (std::size_t k = 0; k < expected.size(); ++k)
        EXPECT_TRUE(is_near(got[i][k], expected[k], ulps))
            << std::hexfloat << "result " << k << " of " << xs[i] << " and " << ys[i] << " is " << got[i][k] << ", not "
            << expected[k];
    }
  }

 private:
  static bool is_near(Long got, Long expected, int ulps) {
    if (std::isnan(expected)) return std::isnan(got);
    for (int step = 0; step < ulps && got != expected; ++step) got = std::nextafter(got, expected);
    return got == expected && std::signbit(got) == std::signbit(expected);
  }

  const queue& q_;
};

constexpr Long table[] = {0.1L, -1 / 3.0L, 1e300L, 7};

TEST_P(LongDouble, ArithmeticIsTheHosts) {
  Comparer(q).expect_host_results(0, [captured = std::sqrt(2.0L)](Long x, Long y) {
    const bool is_small = std::fabs(x) < 1e9L;
    const auto whole = is_small ? static_cast<i64>(x * 0x1p30L) : 0;
    int exponent = 0;
    const Long fraction = std::frexp(is_small ? x : 1, &exponent);
    return std::array<Long, 14>{x - y,
                                x * captured,
                                table[whole & 3] / y,
                                std::sqrt(x),
                                static_cast<double>(x),
                                static_cast<float>(y),
                                static_cast<Long>(whole + exponent),
                                fraction,
                                std::floor(x),
                                std::round(y),
                                std::fmod(y, 0.3L),
                                std::isnan(x) || x >= y ? std::copysign(1, y) : std::fmax(x, y),
                                std::nexttoward(1.0F, x),
                                std::fma(x, y, captured)};
  });
}

TEST_P(LongDouble, FunctionsHaveItsPrecision) {
  Comparer(q).expect_host_results(
      8, [](Long x, Long y) { return std::array{std::pow(std::fabs(x), y), std::sin(x * 1e30L), std::erfc(y)}; });
}

TEST_P(LongDouble, ComplexNumbersWork) {
  Comparer(q).expect_host_results(2, [](Long x, Long y) {
    const std::complex z(std::fabs(x) < 1e9L ? x : 1, 0.7L), product = z * std::conj(z);
    return std::array{product.real(), std::abs(std::complex(x, y))};
  });
}

// The processor then has to run the software on vectors.
void scale_thirds(Long* values) {
  const u32 factor = subgroup::any(local_id().x < 1000) ? 5 : 0;
  values[local_id().x] = values[local_id().x] / 3 * factor;
}

TEST_P(LongDouble, WorksBesideCollectives) {
  const std::vector<Long> before = tabulate(32, [](u32 i) { return i + 0.1L; });
  buffer values(q, before);
  q.launch<scale_thirds>(grid{.groups = 1, .group_size = 32}, values.data());
  EXPECT_EQ(q.read(values), tabulate(32, [&](u32 i) { return before[i] / 3 * 5; }));
}

}  // namespace
}  // namespace weft_test
