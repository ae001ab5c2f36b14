// _Float16, whether a device computes with it or goes through float.
#include "fixture.hpp"

#include <array>
#include <bit>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Halves);

using Half = _Float16;

Half from_bits(u32 bits) { return std::bit_cast<Half>(static_cast<u16>(bits)); }

/// Gives one result for every NaN.
u16 bits_of(Half value) { return value != value ? 0x7e00 : std::bit_cast<u16>(value); }

TEST_P(Halves, ArithmeticRoundsAsOnTheHost) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        const Half x = from_bits(i), y = from_bits(i % 2 == 0 ? scramble(i) : i + scramble(i) % 4096);
        const Half small = from_bits(3), tenth = 0.1F16, infinity = from_bits(0x7c00);
        return std::array{bits_of(x + y),
                          bits_of(x - y),
                          bits_of(x * y),
                          bits_of(x / y),
                          bits_of(x * tenth),
                          bits_of(x + small),
                          bits_of(x < y ? x : infinity),
                          bits_of(static_cast<Half>(__builtin_sqrtf(x))),
                          bits_of(static_cast<Half>(__builtin_floorf(x))),
                          std::bit_cast<u16>(-from_bits(i % 0x7c01)),
                          static_cast<u16>(x == y)};
      },
      1 << 16));
}

TEST_P(Halves, ConvertAsOnTheHost) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        const Half x = from_bits(i % 0x7c00 | (i & 0x8000));
        const auto single = std::bit_cast<float>((scramble(i) & 0x87ffffff) + (i % 3 + 6) * 0x8000000);
        return std::array<u32, 5>{std::bit_cast<u32>(static_cast<float>(x)), static_cast<u32>(static_cast<i32>(x)),
                                  bits_of(static_cast<Half>(single)), bits_of(static_cast<Half>(i * 3)),
                                  bits_of(static_cast<Half>(-static_cast<i32>(i)))};
      },
      1 << 16));
}

TEST_P(Halves, LiveInEveryKindOfMemory) {
  buffer data(q, tabulate(64, [](u32 i) { return static_cast<Half>(i); }));
  q.launch(threads(64, 64), [data = data.data(), step = Half{0.5F}] {
    auto& tile = shared<Half[64]>();
    const u32 i = local_id().x;
    Half own[3] = {};
    tile[i] = data[i];
    group::barrier();
    for (u32 turn = 0; turn < i % 5; ++turn) own[(i + turn) % 3] += step;
    data[i] = tile[63 - i] + own[0] + own[1] + own[2];
  });
  const auto got = q.read(data);
  for (u32 i = 0; i < 64; ++i) EXPECT_EQ(static_cast<float>(got[i]), 63 - i + 0.5F * (i % 5)) << i;
}

}  // namespace
}  // namespace weft_test
