// The float functions that kernels call most. libclc's are as accurate, but its exponential and
// logarithm divide, and its sine reduces every argument in 25 operations: that cost a fifth of the
// speed of Black-Scholes and of the path tracer.
//
// The polynomials are minimax fits of the relative error. All of this needs a fused multiply-add.
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

extern "C" float libclc_sinf(float x);
extern "C" float libclc_cosf(float x);

namespace {

using std::bit_cast;
using std::fma;

constexpr float infinity = std::numeric_limits<float>::infinity();
/// Adding this rounds to an integer, and leaves it in the low bits.
constexpr float rounder = 0x1.8p23F;
/// Past this, three parts of pi/2 are too few.
constexpr float largest_simple_angle = 0x1p15F;

template <class... Rest> float horner(float x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return fma(horner(x, rest...), x, first);
  }
}

/// sin(x + quarters * pi/2). A sine and a cosine of one angle share all but the last steps.
float shifted_sine(float x, std::uint32_t quarters) {
  const float rounded = fma(x, 2 / std::numbers::pi_v<float>, rounder), turns = rounded - rounder;
  const float r = fma(turns, -0x1.84698ap-48F, fma(turns, -0x1.4442dp-24F, fma(turns, -0x1.921fb4p0F, x)));
  const float square = r * r;
  // Adding zero to the cube keeps the sign of sin(-0).
  const float sine = fma(fma(square, r, 0.F), horner(square, -0x1.555544p-3F, 0x1.1106aep-7F, -0x1.990f92p-13F), r);
  const float cosine = horner(square, 1.F, -0.5F, 0x1.555548p-5F, -0x1.6c0af4p-10F, 0x1.99911ep-16F);
  quarters += bit_cast<std::uint32_t>(rounded);
  const float value = (quarters & 1) != 0 ? cosine : sine;
  return (quarters & 2) != 0 ? -value : value;
}

}  // namespace

extern "C" {

float weft_c_sinf(float x) {
  const float simple = shifted_sine(x, 0);
  return std::fabs(x) > largest_simple_angle ? libclc_sinf(x) : simple;
}

float weft_c_cosf(float x) {
  const float simple = shifted_sine(x, 1);
  return std::fabs(x) > largest_simple_angle ? libclc_cosf(x) : simple;
}

float weft_c_expf(float x) {
  // Past these the result is 0 or infinite. NaN stays. An underflow would cost a processor 150 cycles.
  const bool vanishes = x < -104;
  x = vanishes ? 0 : x > 89 ? 89 : x;
  const float rounded = fma(x, std::numbers::log2e_v<float>, rounder), twos = rounded - rounder;
  const float r = fma(twos, -0x1.7f7d1cp-20F, fma(twos, -0x1.62e4p-1F, x));
  const float power =
      horner(r, 1.F, 1.F, 0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558aep-5F, 0x1.123988p-7F, 0x1.6a4f88p-10F);
  // In two steps, since 2^twos may be no normal float.
  const std::uint32_t whole = bit_cast<std::uint32_t>(rounded), half = whole >> 1, one = bit_cast<std::uint32_t>(1.F);
  const float result = power * bit_cast<float>((half << 23) + one) * bit_cast<float>(((whole - half) << 23) + one);
  return vanishes ? 0 : result;
}

float weft_c_logf(float x) {
  const bool denormal = x < std::numeric_limits<float>::min();
  const auto bits = bit_cast<std::uint32_t>(denormal ? x * 0x1p23F : x);
  // x = 2^exponent * (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const std::uint32_t exponent_bits = (bits - bit_cast<std::uint32_t>(std::numbers::sqrt2_v<float> / 2)) & 0xff800000;
  const float exponent =
      fma(static_cast<float>(static_cast<std::int32_t>(exponent_bits)), 0x1p-23F, denormal ? -23.F : 0.F);
  const float f = bit_cast<float>(bits - exponent_bits) - 1;
  const float curve = horner(f, -0x1.fffff8p-2F, 0x1.55555p-2F, -0x1.000438p-2F, 0x1.99a41cp-3F, -0x1.5423e8p-3F,
                             0x1.226c84p-3F, -0x1.0f5208p-3F, 0x1.0875p-3F, -0x1.38138ep-4F);
  const float result = fma(exponent, std::numbers::ln2_v<float>, fma(f * curve, f, f));
  // Infinity times x, plus infinity, is NaN for a negative x and keeps an infinite or NaN one.
  const float unless_zero = bits >= bit_cast<std::uint32_t>(infinity) ? fma(x, infinity, infinity) : result;
  return x == 0 ? -infinity : unless_zero;
}
}
