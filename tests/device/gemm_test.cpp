// weft::gemm on float and double, and its arguments.
#include "gemm_checks.hpp"

namespace weft_test {
namespace {

using Gemm = GemmTest;
WEFT_INSTANTIATE_TEST_SUITE(Gemm);

using floats = strided_view<float, 3>;

TEST_P(Gemm, TakesFloatsInAnyShapeAndOrder) { check_shapes<float>(q, is_slow()); }

TEST_P(Gemm, SlicesAGreatDepth) { check_slices<float>(q, is_slow()); }

TEST_P(Gemm, TakesDoubles) { check_shapes<double>(q, is_slow() || !GetParam().has(feature::fp64)); }

TEST_P(Gemm, ServesDevicesWithSmallGroups) {
  if (GetParam().target() == target::cpu) GTEST_SKIP() << "the processor has one way";
  const tunables_override serial({.forced_tier = weft::detail::algorithms::tier::serial});
  EXPECT_TRUE(
      multiplies<float>(q, {.rows = 5, .columns = 7, .depth = 9, .batches = 2, .a_in_columns = true, .beta = 1}));
}

TEST_P(Gemm, GivesAnEpilogueItsPlaceInAResultOfColumns) {
  const auto epilogue = [](auto value, std::size_t row, std::size_t column) {
    return value + static_cast<float>(row * 100 + column);
  };
  EXPECT_TRUE((gives_product<float, float>(
      q, {.rows = 12, .columns = 9, .depth = 4, .c_in_columns = true},
      [&](const floats& a, const floats& b, const floats& c) { gemm(q, a[0], b[0], c[0], epilogue); },
      [&](double value, u32, u32 row, u32 column) { return epilogue(value, row, column); })));
}

TEST_P(Gemm, FollowsAnyStrides) {
  buffer numbers(q, tabulate(24, [](u32 i) { return static_cast<float>(i); }));
  buffer out = filled<float>(8, -1);
  const view all(numbers, 4, 6);
  // Rows (22 19) and (10 7), twice, and one matrix (0 1; 0 1) for both.
  const auto a = all.every(0, -2).slice(1, 0, 5).every(1, -3);
  const strided_view<float, 2> b(numbers.data(), {2, 2}, {0, 1});
  gemm(q, floats(a.data(), {2, 2, 2}, {0, a.stride(0), a.stride(1)}), b, view(out, 2, 2, 2).every(2, -1));
  EXPECT_TRUE(compare(q.read(out), std::vector<float>{41, 0, 17, 0, 41, 0, 17, 0}));
}

TEST_P(Gemm, MayOverwriteItsOperand) {
  constexpr u32 side = 136;
  SKIP_ON_CHECK("it would take minutes");
  buffer ones = filled<float>(side * side, 1);
  const strided_view<float, 2> square = view(ones, side, side);
  gemm(q, square, square, square, 1, 2);
  EXPECT_TRUE(compare(q.read(ones), std::vector<float>(ones.size(), side + 2)));
}

TEST_P(Gemm, DoesNotReadOperandsThatAlphaDrops) {
  buffer nans = filled<float>(4, NAN), out = filled<float>(4, 3);
  const strided_view<float, 2> a = view(nans, 2, 2), c = view(out, 2, 2);
  gemm(q, a, a, c, 0, 2);
  EXPECT_TRUE(compare(q.read(out), std::vector<float>(4, 6)));
}

TEST_P(Gemm, RefusesBadViews) {
  buffer in = filled<float>(24, 1), out = filled<float>(24, 5);
  std::vector<float> host(24);
  const auto refuses = [&](const char* words, const floats& a, const floats& b, const floats& c) {
    return throws(errc::invalid_argument, {"weft::gemm", words}, [&] { gemm(q, a, b, c); });
  };
  const floats a = view(in, 1, 2, 3), b = view(in, 1, 3, 4), c = view(out, 1, 2, 4);
  EXPECT_TRUE(refuses("a is 2 x 3, b is 2 x 3", a, a, c));
  EXPECT_TRUE(refuses("c is 4 x 2", a, b, c.transposed()));
  EXPECT_TRUE(refuses("numbers of matrices", a, b, view(out, 2, 2, 4)));
  EXPECT_TRUE(refuses("host memory", view(host, 1, 2, 3), b, c));
  EXPECT_TRUE(refuses("past the end", a, floats(in.data(), {1, 3, 4}, {0, 11, 1}), c));
  EXPECT_TRUE(refuses("overlap", a, b, floats(out.data(), {1, 2, 4}, {0, 3, 1})));
  EXPECT_TRUE(refuses("2^30", floats(in.data(), {1, 2, 1UL << 31}, {}), floats(in.data(), {1, 1UL << 31, 4}, {}), c));
  gemm(q, floats(view(in, 1, 0, 3)), b, floats(view(out, 1, 0, 4)));
  EXPECT_TRUE(compare(q.read(out), std::vector<float>(24, 5)));
}

}  // namespace
}  // namespace weft_test
