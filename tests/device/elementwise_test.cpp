// transform, gather, scatter, transpose and the random fills.
#include "algorithms.hpp"

namespace weft_test {
namespace {

ALGORITHM_SUITE(Elementwise);

TEST_P(Elementwise, Transforms) {
  for_trials(5'000, [&](const Trial& trial) {
    const auto words = trial.items(scramble);
    Slice both(q, words, trial.offset(0));
    Slice<Colour> colours(q, trial.size, trial.offset(1));
    weft::transform(trial.q, both.span(), colours.span(), [](u32 word) { return Colour(word); });
    weft::transform(trial.q, colours.span(), both.span(), both.span(),
                    [](Colour c, u32 word) { return word - c.blue; });
    EXPECT_TRUE(compare(colours.read(), tabulate(trial.size, [&](u32 i) { return Colour(words[i]); })));
    EXPECT_TRUE(compare(both.read(), tabulate(trial.size, [&](u32 i) { return words[i] - Colour(words[i]).blue; })));
  });
}

TEST_P(Elementwise, ScatterUndoesGather) {
  for_trials(5'000, [&](const Trial& trial) {
    const auto maps = trial.items(affine);
    auto order = tabulate(trial.size, [](u32 i) { return static_cast<i32>(i); });
    std::ranges::shuffle(order, std::mt19937(trial.seed));
    const buffer indices(q, order);
    Slice<Affine> gathered(q, trial.size, trial.offset(0)), scattered(q, trial.size, trial.offset(1));
    weft::gather(trial.q, buffer(q, maps), indices, gathered.span());
    weft::scatter(trial.q, gathered.span(), indices, scattered.span());
    EXPECT_TRUE(compare(gathered.read(), tabulate(trial.size, [&](u32 i) { return maps[order[i]]; })));
    EXPECT_TRUE(compare(scattered.read(), maps));
  });
}

TEST_P(Elementwise, StrayIndicesAreThrown) {
  const auto in = filled(2, affine(0));
  Slice<Affine> out(q, 2, 1);
  for (const i32 stray : {2, -1}) {
    const buffer indices(q, std::vector{0, stray});
    weft::gather(q, in, indices, out.span());
    EXPECT_TRUE(throws(errc::kernel_failed, {"weft::gather", "outside the input"}, [&] { q.wait(); }));
    weft::scatter(q, in, indices, out.span());
    EXPECT_TRUE(throws(errc::kernel_failed, {"weft::scatter", "outside the output"}, [&] { q.wait(); }));
  }
  out.read();
}

TEST_P(Elementwise, Transposes) {
  for (const auto [height, width] : {std::pair<u32, u32>{0, 5}, {1, 1}, {3, 200}, {200, 3}, {32, 64}, {97, 45}}) {
    const auto words = random_words(std::size_t{height} * width);
    Slice in(q, words, 1);
    Slice<u32> out(q, words.size(), 2);
    weft::transpose(q, view<u32, 2>(in.span(), height, width), view<u32, 2>(out.span(), width, height));
    EXPECT_TRUE(
        compare(out.read(), tabulate(words.size(), [&](u32 i) { return words[i % height * width + i / height]; })))
        << height << " by " << width;
  }
}

TEST_P(Elementwise, TransposeRefusesBadViews) {
  auto a = filled(12, 1U), b = filled(12, 2U);
  const view<u32, 2> in(a.span(), 3, 4);
  EXPECT_TRUE(throws(errc::invalid_argument, {"the input is 3 by 4", "the output is 3 by 4"},
                     [&] { weft::transpose(q, in, view<u32, 2>(b.span(), 3, 4)); }));
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"overlap"}, [&] { weft::transpose(q, in, view<u32, 2>(a.span(), 4, 3)); }));
}

TEST_P(Elementwise, RandomFillsFollowPhilox) {
  const auto drawn = [](const auto& draw) {
    std::optional<philox> generator;
    return tabulate(1003, [&](u32 i) {
      if (i % 4 == 0) generator.emplace(42, i / 4);
      return draw(*generator);
    });
  };
  Slice<i32> integers(q, 1003, 1);
  Slice<float> reals(q, 1003, 0);
  weft::fill_uniform(q, integers.span(), 42, -3, 9);
  EXPECT_TRUE(compare(integers.read(), drawn([](philox& from) { return from.integer(-3, 9); })));
  weft::fill_uniform(q, reals.span(), 42, -1, 3);
  EXPECT_TRUE(compare(reals.read(), drawn([](philox& from) { return from.uniform(-1.F, 3.F); })));
  weft::fill_normal(q, reals.span(), 42, 10, 2);
  EXPECT_TRUE(compare(reals.read(), drawn([](philox& from) { return from.normal(10.F, 2.F); }), {.absolute = 1e-4}));
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"weft::fill_uniform"}, [&] { weft::fill_uniform(q, reals.span(), 1, 2, 2); }));
}

}  // namespace
}  // namespace weft_test
