// What the compiler knows as constants: zeros that drivers fold, tables with an address, and products that must not
// fuse.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace weft_test {
namespace {

class Constants : public DeviceTest {
 protected:
  /// Whether `function(x)` has the host's bits, or is NaN where the host's is.
  template <class T, class Function> test::result has_hosts_bits(const Function& function) const {
    const std::vector<T> values = {-3, 5, 0, -T{0}, INFINITY, -INFINITY, NAN};
    const buffer in(q, values);
    const auto bits = [function](T x) {
      using Word = std::conditional_t<sizeof(T) == 4, u32, u64>;
      const auto results = function(x);
      std::array<Word, results.size()> words;
      for (u32 i = 0; i < words.size(); ++i) words[i] = std::isnan(results[i]) ? 1 : std::bit_cast<Word>(results[i]);
      return words;
    };
    return compare(tabulate_on_device(values.size(), [in = in.data(), bits](u32 i) { return bits(in[i]); }),
                   tabulate(values.size(), [&](u32 i) { return bits(values[i]); }));
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Constants);

constexpr auto with_zeros = []<class T>(T x) {
  T zero = 0, minus_zero = -zero;
  return std::array<T, 14>{x / zero,
                           x / minus_zero,
                           zero / x,
                           minus_zero / x,
                           x * zero,
                           x * minus_zero,
                           x + zero,
                           x + minus_zero,
                           zero - x,
                           minus_zero - x,
                           x < 0 ? minus_zero : x,
                           x > 0 ? zero : minus_zero,
                           x < -1 ? std::fmax(x, minus_zero) : 1,
                           std::fma(x, zero, minus_zero)};
};

TEST_P(Constants, FloatZerosKeepTheirMeaning) { EXPECT_TRUE(has_hosts_bits<float>(with_zeros)); }

TEST_P(Constants, DoubleZerosKeepTheirMeaning) { EXPECT_TRUE(has_hosts_bits<double>(with_zeros)); }

TEST_P(Constants, AZeroThatUnrollingRevealsKeepsItsMeaning) {
  const auto divide = [](float x) {
    std::array<float, 3> quotients;
#pragma nounroll
    for (int i = 0; i < 3; ++i) quotients[i] = x / static_cast<float>(i);
    return quotients;
  };
  EXPECT_TRUE(has_hosts_bits<float>(divide));
}

constexpr int densities[] = {11, 22, 33, 44};

TEST_P(Constants, HaveOneAddressInAllKernels) {
  buffer<const int*> chosen(q, 4);
  q.for_each(4, [chosen = chosen.data()](std::size_t i) { chosen[i] = &densities[3 - i]; });
  EXPECT_EQ(tabulate_on_device(4, [chosen = chosen.data()](u32 i) { return int{chosen[i] == &densities[2]}; }),
            (std::vector{0, 1, 0, 0}));
  WEFT_SKIP_WITHOUT(stored_pointers);
  EXPECT_EQ(tabulate_on_device(4, [chosen = chosen.data()](u32 i) { return *chosen[i]; }),
            (std::vector{44, 33, 22, 11}));
}

TEST_P(Constants, ALocalTableIsTheThreadsOwnOnceItIsWritten) {
  EXPECT_TRUE(matches_host([](u32 i) {
    // NOLINTNEXTLINE(misc-const-correctness): programs often leave it out
    int fixed[] = {3, 1, 4, 1, 5, 9, 2, 6}, changed[] = {2, 7, 1, 8, 2, 8, 1, 8};
    changed[i % 7] = 0;
    return fixed[scramble(i) % 8] * 10 + changed[i / 7 % 8];
  }));
}

float times(float a, float b) { return a * b; }
float minus(float a, float b) { return a - b; }

float cross_under_standard_pragma(float x, float y, float also_x) {
#pragma STDC FP_CONTRACT OFF
  return x * y - y * also_x;
}

template <class T> T cross_through_calls(T x, T y, T also_x) {
#pragma clang fp contract(off)
  return minus(times(x, y), times(y, also_x));
}

float cross_in_statements(float x, float y, float also_x) {
#pragma clang fp contract(on)
  const float first = x * y, second = y * also_x;
  return first - second;
}

// Fused, each would give the rounding error of one product.
TEST_P(Constants, ContractionPragmasKeepProductsRounded) {
  const buffer in(q, std::vector{0.1F, 0.7F, 0.1F, 0.3F, 0.9F, 0.3F, 0.6F, 1.3F, 0.6F});
  const auto crosses = tabulate_on_device(1, [v = in.data()](u32) {
    return std::array{cross_under_standard_pragma(v[0], v[1], v[2]), cross_through_calls(v[3], v[4], v[5]),
                      cross_in_statements(v[6], v[7], v[8])};
  });
  EXPECT_EQ(crosses[0], (std::array{0.F, 0.F, 0.F}));
}

}  // namespace
}  // namespace weft_test
