// Matrix tiles and asynchronous copies.
#include "tile_checks.hpp"

#include <cassert>

namespace weft_test {
namespace {

using own_unit = native_matrix_unit;

SUITE_ON_EVERY_DEVICE(Tiles);

// Or else the other tests would pass by arithmetic alone.
TEST_P(Tiles, FindLavapipesCooperativeMatrices) {
  if (GetParam().target() != target::vulkan || !GetParam().model().starts_with("llvmpipe") ||
      limits().subgroup_size != 8)
    GTEST_SKIP() << "it is for Vulkan on lavapipe with 8 lanes";
  if (vulkan_validates()) GTEST_SKIP() << "it needs WEFT_VULKAN_VALIDATION=0";
  EXPECT_TRUE(GetParam().has(feature::half_tiles));
  EXPECT_TRUE(GetParam().has(feature::int8_tiles));
}

TEST_P(Tiles, MultiplyViews) {
  EXPECT_TRUE((multiplies_views<half, own_unit>(q)));
  EXPECT_TRUE((multiplies_views<bfloat16, own_unit>(q)));
  EXPECT_TRUE((multiplies_views<tf32, own_unit>(q)));
  EXPECT_TRUE((multiplies_views<std::int8_t, own_unit>(q)));
}

TEST_P(Tiles, FailIfPartOfTheSubgroupHasReturned) {
  const u32 width = limits().subgroup_size;
  if (width == 1) GTEST_SKIP() << "a subgroup is one thread";
  buffer<float> sums(q, 16 * 16);
  q.launch({1, width}, [sums = view(sums, 16, 16)] {
    if (group::rank() == 1) return;
    tile<float, 16, 16, tile_role::sum>{}.store(sums);
  });
  EXPECT_TRUE(throws(errc::kernel_failed, {"every thread of the subgroup"}, [&] { q.wait(); }));
}

TEST_P(Tiles, LoadSharedRowsAndColumns) {
  EXPECT_TRUE((multiplies_shared<half, own_unit>(q)));
  EXPECT_TRUE((multiplies_shared<tf32, own_unit>(q)));
  EXPECT_TRUE((multiplies_shared<std::int8_t, own_unit>(q)));
}

TEST_P(Tiles, ReduceRowsAndChangeRoles) {
  EXPECT_TRUE((reduces_and_converts<half, own_unit>(q)));
  EXPECT_TRUE((reduces_and_converts<std::int8_t, own_unit>(q)));
}

TEST_P(Tiles, RoundFloatsToTf32) {
  const std::vector<float> values{1 + 0x1p-11F, 1 + 0x3p-11F, 1 + 0x1.01p-11F, -0x1.ffep0F};
  const buffer in(q, values);
  buffer<float> out(q, 4);
  q.launch(subgroups(q), [in = view(in, 4, 1), out = view(out, 4, 1)] {
    left_tile<tf32, 16, 16> left;
    sum_tile<float, 16, 16> sum(0);
    left.load(in);
    multiply_add(sum, left, right_tile<tf32, 16, 16>(1));
    sum.store(out);
  });
  EXPECT_TRUE(compare(q.read(out), std::vector{1.F, 1 + 0x1p-9F, 1 + 0x1p-10F, -2.F}));
}

// Each subgroup has its own tile, from either of two arrays, and an assert puts all collectives in one meeting place.
TEST_P(Tiles, ServeAKernelThatCanFail) {
  const auto kernel = [](view<float, 2> out, u32 failing) {
    half *const ones = shared<vec<half, 256>>().elements, *const twos = shared<vec<half, 256>>().elements;
    for (u32 i = group::rank(); i < 256; i += group::size()) ones[i] = 1, twos[i] = 2;
    group::barrier();
    assert(group::rank() != failing);
    left_tile<half, 16, 16> left;
    sum_tile<float, 16, 16> sum(0);
    left.load_rows(subgroup::id() == 0 ? ones : twos, 16);
    multiply_add(sum, left, right_tile<half, 16, 16>(3));
    sum.store(out.slice(0, subgroup::id() * 16, 16));
  };
  buffer<float> out(q, 32 * 16);
  q.launch(subgroups(q, 2), kernel, view(out, 32, 16), ~0U);
  EXPECT_TRUE(compare(q.read(out), tabulate(512, [](u32 i) { return i < 256 ? 48.F : 96.F; })));
  q.launch(subgroups(q, 2), kernel, view(out, 32, 16), 1);
  EXPECT_TRUE(throws(errc::kernel_failed, {"failing"}, [&] { q.wait(); }));
}

TEST_P(Tiles, NeedWholeSubgroups) {
  if (limits().subgroup_size == 1) GTEST_SKIP() << "every group is whole subgroups";
  buffer<float> out(q, 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"whole subgroups"}, [&] {
    q.launch(grid{1, limits().subgroup_size + 1}, [out = view(out, 1, 1)] { sum_tile<float, 16, 16>(1).store(out); });
  }));
}

TEST_P(Tiles, CopyInStages) {
  constexpr u32 threads = 32, stages = 3, turns = 7, words = 2 * 4 * threads, present = turns * words - 40;
  const std::vector<u32> values = random_words(present);
  const buffer in(q, values);
  buffer<u32> out(q, turns * words);
  q.launch(grid{1, threads}, [in = in.data(), out = out.data()] {
    auto& ring = shared<vec<u32, words>[stages]>();
    async_copy<3> copies;
    const auto fetch = [&](u32 turn) {
      for (u32 i = 4 * group::rank(); i < words; i += 4 * threads)
        copies.start(&ring[turn % stages][i], in + turn * words + i, turn * words + i < present);
      copies.commit();
    };
    for (u32 turn = 0; turn < stages - 1; ++turn) fetch(turn);
    for (u32 turn = 0; turn < turns; ++turn) {
      copies.wait<stages - 2>();
      group::barrier();
      fetch(turn + stages - 1);
      for (u32 i = group::rank(); i < words; i += threads) out[turn * words + i] = ring[turn % stages][i];
    }
    copies.wait();
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(turns * words, [&](u32 i) { return i < present ? values[i] : 0; })));
}

}  // namespace
}  // namespace weft_test
