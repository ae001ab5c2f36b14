// Runs the programs of wide_functions.hpp, which are the inexact functions of <cmath> for `long double`.
#include "compiler/devicelib/math/wide_functions.hpp"

namespace wide {
namespace {

constexpr Functions recorded;

template <std::size_t Count, class T, std::size_t Capacity>
constexpr std::array<T, Count> first_of(const std::array<T, Capacity>& items) {
  std::array<T, Count> first{};
  std::copy_n(items.begin(), Count, first.begin());
  return first;
}

constexpr auto steps = first_of<recorded.step_count>(recorded.steps);
constexpr auto constants = first_of<recorded.constant_count>(recorded.constants);
constexpr Starts starts = recorded.starts;

/// Applies an action that makes one number of another.
Wide act(Action action, Wide x) {
  constexpr int top_word = Wide::point - 30;
  const auto top = static_cast<std::int32_t>(x.significand >> top_word);
  const std::int32_t size = top >> (30 - std::clamp(x.exponent, 0, 30)), whole = x.is_negative ? -size : size;
  if (action == Action::power_of_two) return two_to_the(whole);
  if (action == Action::sign) return {two_to_the(0).significand, 0, x.is_negative};

  if (action == Action::exponent) {
    x = {static_cast<unsigned>(x.exponent < 0 ? -x.exponent : x.exponent), Wide::point, x.exponent < 0};
  } else if (action == Action::word_of_two_over_pi) {
    x = {words_of_two_over_pi[whole], Wide::point - 64 * (whole + 1), false};
  } else if (action == Action::nearest_whole) {
    if (x.exponent < Wide::point - 1) x = {whole_magnitude(x, Rounding::to_even), Wide::point, x.is_negative};
  } else {
    const bool is_root = action == Action::estimate_reciprocal_root;
    const float fraction = static_cast<float>(top | 1 << 30) * (is_root && (x.exponent & 1) != 0 ? 0x1p-29F : 0x1p-30F);
    const float estimate = loose_dividef(0x1p30F, is_root ? loose_sqrtf(fraction) : fraction);
    x = {static_cast<unsigned>(static_cast<std::int32_t>(estimate)),
         top_word - (is_root ? x.exponent >> 1 : x.exponent), x.is_negative};
  }
  return Wide::normalised(x.significand, x.exponent, x.is_negative);
}

template <class F> [[gnu::cold, gnu::noinline]] Uint128 run(std::uint32_t next, Uint128 x, Uint128 y) {
  // The last bit of an exponent here is the number's sign.
  std::uint64_t highs[recorded.register_count], lows[recorded.register_count];
  std::int32_t exponents[recorded.register_count];
  const auto read = [&](unsigned place) {
    return Wide{Uint128{highs[place]} << 64 | lows[place], exponents[place] >> 1, (exponents[place] & 1) != 0};
  };
  const auto write = [&](unsigned place, Wide value) {
    highs[place] = upper_half(value.significand);
    lows[place] = lower_half(value.significand);
    exponents[place] = value.exponent * 2 + (value.is_negative ? 1 : 0);
  };
  write(one_register, two_to_the(0));
  write(zero_register, negative_zero);
  write(x_register, F::unpack(x));
  write(y_register, F::unpack(y));

  for (std::uint32_t term = 0;;) {
    const Step step = steps[next];
    const auto action = static_cast<Action>(step.action);
    const Wide product = read(step.left) * read(step.right);
    const Wide variable = read(step.addend), constant = constants[step.constant + term].value();
    Wide result = (step.negates != 0 ? -product : product) + (step.constant != 0 ? constant : variable);
    if (action >= Action::finish) return action == Action::finish ? F::pack(result) : F::nan();
    if (action >= Action::jump_if_below_zero) {
      const bool is_below_zero = result.is_negative && !result.is_zero();
      next = is_below_zero == (action == Action::jump_if_below_zero) ? step.count : next + 1;
      continue;
    }
    if (action > Action::keep_and_repeat) result = act(action, result);
    write(step.result, result);
    term = term + 1 < step.count ? term + 1 : 0;
    next += term == 0 ? 1 : 0;
  }
}

}  // namespace

#define WEFT_UNARY_PROGRAM(name)                                               \
  Uint128 weft_c_x87_##name(Uint128 x) { return run<X87>(starts.name, x, 0); } \
  Uint128 weft_c_binary128_##name(Uint128 x) { return run<Binary128>(starts.name, x, 0); }
#define WEFT_BINARY_PROGRAM(name)                                                         \
  Uint128 weft_c_x87_##name(Uint128 x, Uint128 y) { return run<X87>(starts.name, x, y); } \
  Uint128 weft_c_binary128_##name(Uint128 x, Uint128 y) { return run<Binary128>(starts.name, x, y); }

extern "C" {
WEFT_WIDE_UNARY_FUNCTIONS(WEFT_UNARY_PROGRAM)
WEFT_WIDE_BINARY_FUNCTIONS(WEFT_BINARY_PROGRAM)
}

}  // namespace wide
