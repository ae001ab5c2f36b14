// half, bfloat16 and the 8-bit formats, against their definitions and against the host.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(SmallFloats);

/// From the format's definition, with no bit tricks.
struct Format {
  int exponent_bits, fraction_bits;
  bool has_infinity;

  u32 sign() const { return 1U << (exponent_bits + fraction_bits); }
  u32 first_not_finite() const { return has_infinity ? sign() - (1U << fraction_bits) : sign() - 1; }

  /// As if the magnitude were finite.
  double value_of(u32 magnitude) const {
    const int exponent = static_cast<int>(magnitude >> fraction_bits), bias = (1 << (exponent_bits - 1)) - 1;
    const u32 fraction = magnitude % (1U << fraction_bits);
    return std::ldexp(exponent == 0 ? fraction : fraction + (1U << fraction_bits),
                      std::max(exponent, 1) - bias - fraction_bits);
  }
};

template <class T> void check_definition(Format format) {
  for (u32 bits = 0; bits < format.first_not_finite(); ++bits) {
    const double value = format.value_of(bits), middle = (value + format.value_of(bits + 1)) / 2;
    ASSERT_EQ(static_cast<float>(T::from_bits(bits)), value) << bits;
    ASSERT_EQ(T(-value).bits(), bits | format.sign());
    ASSERT_EQ(T(static_cast<float>(middle)).bits(), bits + bits % 2) << "a tie goes to the even neighbour";
    // Rounding these to float first would make ties of them.
    ASSERT_EQ(T(std::nextafter(middle, 0)).bits(), bits);
    ASSERT_EQ(T(std::nextafter(middle, HUGE_VAL)).bits(), bits + 1);
  }
  using limits = std::numeric_limits<T>;
  EXPECT_EQ(static_cast<float>(limits::max()), format.value_of(format.first_not_finite() - 1));
  EXPECT_EQ(static_cast<float>(T(1) + limits::epsilon()), format.value_of(T(1).bits() + 1));
  EXPECT_EQ(std::ilogb(static_cast<float>(limits::min())) + 1, limits::min_exponent);
  EXPECT_EQ(std::ilogb(static_cast<float>(limits::max())) + 1, limits::max_exponent);
  EXPECT_EQ(std::isinf(static_cast<float>(T(1e300))), format.has_infinity);
  EXPECT_EQ(std::isnan(static_cast<float>(T(-INFINITY))), !format.has_infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(T(std::bit_cast<float>(0x7f800001)))));
  EXPECT_EQ(T::saturate(-1e300).bits(), limits::lowest().bits());
  EXPECT_TRUE(std::isnan(static_cast<float>(T::saturate(NAN))));
}

TEST(SmallFloatsOnTheHost, FollowTheirDefinitions) {
  check_definition<half>({5, 10, true});
  check_definition<bfloat16>({8, 7, true});
  check_definition<fp8_e4m3>({4, 3, false});
  check_definition<fp8_e5m2>({5, 2, true});
}

TEST(SmallFloatsOnTheHost, RoundIntegersOnce) {
  constexpr i64 tie = (i64{257} << 40);
  static_assert(bfloat16(tie) == 0x1p48F && bfloat16(tie + 1) == 0x1.02p48F && bfloat16(-tie - 1) == -0x1.02p48F);
  EXPECT_EQ(static_cast<float>(bfloat16(INT64_MIN)), -0x1p63F);
  EXPECT_EQ(static_cast<float>(bfloat16(UINT32_MAX)), 0x1p32F);
  EXPECT_EQ(static_cast<float>(half(2049)), 2048.F);
}

static_assert(std::numeric_limits<fp8_e4m3>::max() == 448 && std::numeric_limits<fp8_e5m2>::max() == 57344);
static_assert(std::is_same_v<decltype(half() * half()), half> && std::is_same_v<decltype(half() * 2), float>);
static_assert(std::is_same_v<std::common_type_t<bfloat16, int>, float> && std::is_trivial_v<half>);

/// Leaves out what is denormal as a float, which a device may flush.
template <class T> T from_any_bits(u32 bits) {
  const bool is_tiny = std::is_same_v<T, bfloat16> && (bits & 0x7f80) < 0x2000;
  return T::from_bits(is_tiny ? bits & 0x8000 : bits);
}

template <class T> auto convert_and_compute(u32 i) {
  const T x = from_any_bits<T>(i), y = from_any_bits<T>(i % 2 == 0 ? scramble(i) : i + scramble(i) % 512);
  const auto single = std::bit_cast<float>((scramble(i) & 0x87ffffff) + (i % 4 + 6) * 0x8000000);
  T sum = x;
  sum += y;
  const bool may_underflow = std::is_same_v<T, bfloat16> && std::abs(y) > 1e9F;
  return std::tuple{static_cast<float>(x),
                    T(single),
                    T::saturate(single),
                    T(static_cast<i32>(scramble(i)) >> i % 32),
                    sum,
                    x - y,
                    x * y,
                    may_underflow ? x : x / y,
                    -x,
                    x < y};
}

TEST_P(SmallFloats, HalfIsAsOnTheHost) {
  EXPECT_TRUE(matches_host([](u32 i) { return convert_and_compute<half>(i); }, 1 << 16));
}

TEST_P(SmallFloats, Bfloat16IsAsOnTheHost) {
  EXPECT_TRUE(matches_host([](u32 i) { return convert_and_compute<bfloat16>(i); }, 1 << 16));
}

TEST_P(SmallFloats, EightBitFormatsAreAsOnTheHost) {
  EXPECT_TRUE(matches_host(
      [](u32 i) { return std::pair{convert_and_compute<fp8_e4m3>(i), convert_and_compute<fp8_e5m2>(i)}; }, 1 << 13));
}

TEST_P(SmallFloats, DoublesRoundOnce) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const double near_tie = 1 + (i + 0.5) / 1024 + (static_cast<int>(i % 3) - 1) * 0x1p-40;
    return std::pair{half(near_tie), bfloat16(near_tie * 8 - 7)};
  }));
}

TEST_P(SmallFloats, TakePartInCollectives) {
  buffer data(q, tabulate(64, [](u32 i) { return half(i % 8); }));
  q.launch(threads(64, 64),
           [data = data.data()] { data[local_id().x] = group::reduce(data[local_id().x], std::plus{}); });
  EXPECT_TRUE(compare(q, data, std::vector(64, 224.F)));
}

}  // namespace
}  // namespace weft_test
