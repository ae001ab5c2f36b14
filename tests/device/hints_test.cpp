// Cache hints, the device's clock, and atomic operations on small floats.
#include "fixture.hpp"

namespace weft_test {
namespace {

class Hints : public DeviceTest {};
WEFT_INSTANTIATE_TEST_SUITE(Hints);

TEST_P(Hints, StreamingChangesNoValue) {
  using quad = vec<u32, 4>;
  buffer<quad> quads = filled(100, quad{1, 2, 3, 4});
  buffer<double> doubles = filled(100, 0.5);
  buffer<std::uint16_t> shorts = filled(100, std::uint16_t{7});
  q.for_each(100, [quads = quads.data(), doubles = doubles.data(), shorts = shorts.data()](std::size_t i) {
    store_streaming(quads[i], load_streaming(quads[i]) * 2U);
    store_streaming(quads[i][1], load_streaming(quads[i][3]));
    store_streaming(doubles[i], -load_streaming(doubles[i]));
    store_streaming(shorts[i], load_streaming(shorts[i]) + 1);
  });
  EXPECT_TRUE(test::compare(q, quads, std::vector(100, quad{2, 8, 6, 8})));
  EXPECT_EQ(q.read(doubles), std::vector(100, -0.5));
  EXPECT_EQ(q.read(shorts), std::vector<std::uint16_t>(100, 8));
}

TEST_P(Hints, TheClockAdvances) {
  buffer<u32> advanced = filled(64, 0U);
  const auto launch = [&] {
    q.for_each(64, [advanced = advanced.data()](std::size_t i) {
      const std::uint64_t start = device_clock();
      for (u32 turn = 0; turn < 10'000 && advanced[i] == 0; ++turn) advanced[i] = device_clock() > start ? 1 : 0;
    });
  };
  if (!q.device().has(feature::clock)) {
    EXPECT_TRUE(test::throws(errc::unsupported, {"clock"}, launch));
    return;
  }
  launch();
  EXPECT_EQ(q.read(advanced), std::vector(64, 1U));
}

TEST_P(Hints, SmallFloatsAddAtomically) {
  buffer<half> halves = filled(3, half(0));
  buffer<vec<bfloat16, 2>> pairs = filled(1, vec<bfloat16, 2>{});
  q.for_each(200, [halves = halves.data(), pairs = pairs.data()](std::size_t i) {
    atomic_add(halves[i % 2], half(i % 2 == 0 ? 1.F : 0.5F));
    atomic_update(halves[2], [i](half old) { return std::max(old, half(static_cast<float>(i))); });
    atomic_add(*pairs, {bfloat16(1), bfloat16(-2)});
  });
  EXPECT_EQ(q.read(halves), (std::vector{half(100), half(50), half(199)}));
  EXPECT_TRUE(test::compare(q, pairs, std::vector{vec<bfloat16, 2>{bfloat16(200), bfloat16(-400)}}));
}

}  // namespace
}  // namespace weft_test
