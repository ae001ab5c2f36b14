// The kernel for products with very few rows or columns.
#include "gemm_checks.hpp"

#include <weft/gemm/by_rows.hpp>

namespace weft_test {
namespace {

using GemmRows = GemmTest;
WEFT_INSTANTIATE_TEST_SUITE(GemmRows);

namespace algorithms = weft::detail::algorithms;
namespace products = algorithms::gemm;

/// Calls the kernel itself, so that the test fails if it declines a shape.
template <class T> testing::AssertionResult multiplies_by_rows(const queue& q, const Product& p) {
  const auto run = [&](const strided_view<T, 3>& a, const strided_view<T, 3>& b, const strided_view<T, 3>& c) {
    const auto lines = [](const strided_view<T, 3>& matrix) {
      return products::pitched_operand<T>{matrix.data(),
                                          static_cast<std::size_t>(matrix.stride(0)),
                                          static_cast<std::size_t>(matrix.stride(1)),
                                          static_cast<u32>(matrix.extent(1)),
                                          static_cast<u32>(matrix.extent(2)),
                                          true};
    };
    const products::output<sum_of<T>, T, no_epilogue, true> out{
        {c.data(), c.stride(0), c.stride(1), c.stride(2), {p.batches, p.rows, p.columns, p.depth}, false, false},
        p.alpha,
        p.beta,
        {}};
    EXPECT_TRUE(products::multiply_by_rows(algorithms::dispatch_config(q), lines(a), lines(b.transposed()), out));
  };
  return gives_product<T, T>(q, p, run, [](double value, u32, u32, u32) { return value; });
}

template <class T> void check_few_lines(const queue& q, bool is_slow) {
  if (algorithms::tier_of(q.device()) == algorithms::tier::serial) GTEST_SKIP() << "the device's groups are too small";
  const u32 most = q.device().target() == target::cpu ? 16 : 4;
  for (u32 seed = 0; seed < (is_slow ? 6 : 40); ++seed) {
    auto draw = [n = seed * 64](u32 count) mutable { return scramble(n++) % count; };
    const u32 few = seed % 3 == 0 ? 1 : 1 + draw(most), many = 1 + draw(is_slow ? 14 : 300);
    EXPECT_TRUE(multiplies_by_rows<T>(q, {.rows = seed % 2 == 0 ? few : many,
                                          .columns = seed % 2 == 0 ? many : few,
                                          .depth = 8 + 8 * draw(seed % 4 == 1 ? 600 : 40),
                                          .batches = 1 + draw(2),
                                          .b_in_columns = true,
                                          .c_in_columns = draw(3) == 0,
                                          .gap = 8 * draw(2),
                                          .alpha = draw(2) == 0 ? 1 : -0.5F,
                                          .beta = draw(2) == 0 ? 0 : 1.5F}));
  }
}

TEST_P(GemmRows, TakesFloats) { check_few_lines<float>(q, is_slow()); }

TEST_P(GemmRows, TakesBfloat16) { check_few_lines<bfloat16>(q, is_slow()); }

TEST_P(GemmRows, TakesDoubles) { check_few_lines<double>(q, is_slow()); }

}  // namespace
}  // namespace weft_test
