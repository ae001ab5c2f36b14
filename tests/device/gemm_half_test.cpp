// weft::gemm on 16-bit numbers, which take matrix units.
#include "gemm_checks.hpp"

#include <cassert>

namespace weft_test {
namespace {

using HalfGemm = GemmTest;
WEFT_INSTANTIATE_TEST_SUITE(HalfGemm);

TEST_P(HalfGemm, TakesAnyShapeAndOrder) { check_shapes<half>(q, is_slow()); }

TEST_P(HalfGemm, TakesWholeTiles) {
  for (const tunables& settings : tunables_for<half>(q)) {
    const tunables_override in_force(settings);
    EXPECT_TRUE(multiplies<half>(q, {.rows = 128, .columns = 128, .depth = 64, .gap = 8}));
    for (u32 orders = 0; orders < (is_slow() ? 0 : 4); ++orders)
      EXPECT_TRUE(multiplies<half>(q, {256, 384, 64 * (2 + orders), 2, (orders & 1) != 0, (orders & 2) != 0}));
  }
}

TEST_P(HalfGemm, SlicesAGreatDepth) { check_slices<half>(q, is_slow()); }

view<bfloat16, 3> in_rows(const strided_view<bfloat16, 3>& all) { return {all.data(), all.extents(), all.strides()}; }

TEST_P(HalfGemm, FusesAnEpilogue) {
  const Product p{.rows = is_slow() ? 18U : 150U,
                  .columns = is_slow() ? 41U : 297U,
                  .depth = 40,
                  .batches = 2,
                  .gap = 7,
                  .alpha = 2,
                  .beta = 1};
  const auto bias = tabulate(p.columns, [](u32 i) { return static_cast<float>(i) / 8; });
  const buffer there(q, bias);
  const auto epilogue = [](const float* biases) {
    return [biases](auto value, std::size_t batch, std::size_t row, std::size_t column) {
      return std::abs(value + biases[column]) + static_cast<float>(row * (batch + 1));
    };
  };
  for (const tunables& settings : tunables_for<bfloat16>(q)) {
    const tunables_override in_force(settings);
    const auto run = [&](const auto& a, const auto& b, const auto& c) {
      gemm(q, in_rows(a), in_rows(b), c, p.alpha, p.beta, epilogue(there.data()));
    };
    EXPECT_TRUE((gives_product<bfloat16, float>(q, p, run, epilogue(bias.data()))));
  }
}

TEST_P(HalfGemm, CallsTheEpilogueOnceForEachElement) {
  const std::size_t rows = is_slow() ? 5 : 150, columns = is_slow() ? 24 : 296;
  buffer ones = filled<bfloat16>(8 * columns, 1), out = filled<bfloat16>(rows * columns, 0);
  for (const tunables& settings : tunables_for<bfloat16>(q)) {
    const tunables_override in_force(settings);
    buffer seen = filled<u32>(rows * columns, 0);
    gemm(q, view(ones, rows, 8), view(ones, 8, columns), view(out, rows, columns),
         [seen = seen.data(), columns](float value, std::size_t row, std::size_t column) {
           atomic_add(seen[row * columns + column], static_cast<u32>(value));
           return value;
         });
    EXPECT_TRUE(compare(q.read(seen), std::vector<u32>(seen.size(), 8)));
  }
}

// More tiles than a GPU has multiprocessors, and more iterations than any kernel has stages.
TEST_P(HalfGemm, LastsForManyTiles) {
  if (is_slow()) GTEST_SKIP() << "it would take minutes";
  for (const tunables& settings : tunables_for<half>(q)) {
    const tunables_override in_force(settings);
    EXPECT_TRUE(multiplies<half>(q, {.rows = 1100, .columns = 1304, .depth = 24, .batches = 3}));
    EXPECT_TRUE(multiplies<half>(q, {.rows = 130, .columns = 264, .depth = 1000, .b_in_columns = true}));
  }
}

TEST_P(HalfGemm, ReportsAFailingEpilogue) {
  buffer ones = filled<bfloat16>(64, 1), out = filled<bfloat16>(64, 0);
  const auto run = [&](float forbidden) {
    gemm(q, view(ones, 8, 8), view(ones, 8, 8), view(out, 8, 8), [forbidden](float value) {
      assert(value != forbidden);
      return value;
    });
    return q.read(out)[63];
  };
  EXPECT_EQ(run(0), 8);
  EXPECT_TRUE(throws(errc::kernel_failed, {"forbidden"}, [&] { run(8); }));
}

}  // namespace
}  // namespace weft_test
