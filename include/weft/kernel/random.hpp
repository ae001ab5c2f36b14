// Random numbers that any thread can compute for any position, with no state in memory.
#pragma once

#include <weft/kernel/float_bits.hpp>
#include <weft/kernel/reflection.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace weft {

/// The counter-based random number generator Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The distributions of
/// <random> accept it too.
///
///     weft::philox random(seed, weft::global_id().x);
///     const float x = random.uniform();
///
/// Every draw but `normal` gives the same bits on the host and on every device.
class philox {
 public:
  /// The type of one random word.
  using result_type = std::uint32_t;

  /// Returns four random words that depend only on the counter and the key.
  static constexpr std::array<std::uint32_t, 4> block(std::array<std::uint32_t, 4> counter,
                                                      std::array<std::uint32_t, 2> key) {
    for (int round = 0; round < 10; ++round) {
      const std::uint64_t first = std::uint64_t{0xd2511f53} * counter[0];
      const std::uint64_t second = std::uint64_t{0xcd9e8d57} * counter[2];
      counter = {high(second) ^ counter[1] ^ key[0], low(second), high(first) ^ counter[3] ^ key[1], low(first)};
      key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
    }
    return counter;
  }

  /// Creates a generator at the start of a stream. Each seed has 2^64 independent streams of 2^66 words.
  constexpr explicit philox(std::uint64_t seed, std::uint64_t stream = 0) : seed_(seed), stream_(stream) {}

  /// Returns the smallest word that the generator gives.
  static constexpr result_type min() { return 0; }
  /// Returns the largest word that the generator gives.
  static constexpr result_type max() { return UINT32_MAX; }

  /// Returns the next 32 random bits.
  constexpr result_type operator()() {
    if (left_ == 0) {
      words_ = block({low(next_block_), high(next_block_), low(stream_), high(stream_)}, {low(seed_), high(seed_)});
      ++next_block_;
      left_ = 4;
    }
    // Shifting keeps the words in registers, where an index would not.
    const std::uint32_t word = words_[0];
    words_ = {words_[1], words_[2], words_[3], 0};
    --left_;
    return word;
  }

  /// Skips `count` words, in constant time.
  constexpr void discard(std::uint64_t count) {
    if (count > left_) {
      count -= left_;
      next_block_ += count / 4;
      count %= 4;
      left_ = 0;
    }
    for (; count != 0; --count) (*this)();
  }

  /// Returns the next 64 random bits.
  constexpr std::uint64_t bits64() {
    const std::uint64_t first = (*this)();
    return first << 32 | (*this)();
  }

  /// Returns an integer from `min` to `max`, both included, with each value equally likely.
  template <std::integral T> T integer(T min, std::type_identity_t<T> max) {
    if (detail::checks_arguments() && min > max)
      detail::builtin::fail("weft::philox::integer needs a min that is not above max", nullptr);
    using unsigned_type = std::conditional_t<(sizeof(T) <= 4), std::uint32_t, std::uint64_t>;
    const auto first = static_cast<unsigned_type>(min);
    return static_cast<T>(first + up_to(static_cast<unsigned_type>(max) - first));
  }

  /// Returns a number that is at least 0 and below 1. It is a multiple of 2^-24, or of 2^-53 for `double`.
  template <std::floating_point T = float> constexpr T uniform() {
    WEFT_PRECISE_MATH
    if constexpr (sizeof(T) == sizeof(float)) return static_cast<T>((*this)() >> 8) * T{0x1p-24F};
    return static_cast<T>(bits64() >> 11) * T{0x1p-53F};
  }

  /// Returns a number that is at least `min` and below `limit`. The difference of the bounds must be finite.
  template <std::floating_point T> T uniform(T min, std::type_identity_t<T> limit) {
    WEFT_PRECISE_MATH
    // The multiply-add is explicit, since only some devices would fuse it by themselves.
    T value;
    if constexpr (sizeof(T) == sizeof(float)) {
      value = __builtin_fmaf(uniform<T>(), limit - min, min);
    } else {
      value = __builtin_fma(uniform<T>(), limit - min, min);
    }
    return value < limit ? value : min;
  }

  /// Returns true with this probability, which is rounded down to a multiple of 2^-32.
  template <std::floating_point T> constexpr bool bernoulli(T probability) {
    WEFT_PRECISE_MATH
    const std::uint32_t word = (*this)();
    return probability >= 1 || (probability > 0 && word < static_cast<std::uint32_t>(probability * T{0x1p32F}));
  }

  /// Returns a normally distributed number, by the Box-Muller method. Devices differ in the last bits, as their
  /// logarithms and cosines do.
  template <std::floating_point T = float> T normal(T mean = 0, std::type_identity_t<T> deviation = 1) {
    WEFT_PRECISE_MATH
    if constexpr (sizeof(T) == sizeof(float)) {
      const float positive = (static_cast<float>((*this)()) + 1) * 0x1p-32F;
      const float radius = __builtin_sqrtf(-2 * __builtin_logf(positive));
      return mean + deviation * radius * __builtin_cosf(6.2831853F * uniform<float>());
    } else {
      const double radius = __builtin_sqrt(-2 * __builtin_log(1 - uniform<double>()));
      return mean + deviation * radius * __builtin_cos(6.283185307179586 * uniform<double>());
    }
  }

 private:
  static constexpr std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
  static constexpr std::uint32_t high(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

  /// Returns an integer from 0 to `max_value`, by Lemire's method, which seldom divides.
  constexpr std::uint32_t up_to(std::uint32_t max_value) {
    const std::uint32_t count = max_value + 1;
    if (count == 0) return (*this)();
    for (;;) {
      const std::uint64_t product = std::uint64_t{(*this)()} * count;
      if (low(product) >= count || low(product) >= (0 - count) % count) return high(product);
    }
  }

  constexpr std::uint64_t up_to(std::uint64_t max_value) {
    if (high(max_value) == 0) return up_to(low(max_value));
    for (;;)
      if (const std::uint64_t drawn = bits64() >> std::countl_zero(max_value); drawn <= max_value) return drawn;
  }

  std::uint64_t seed_, stream_, next_block_ = 0;
  std::array<std::uint32_t, 4> words_ = {};
  std::uint32_t left_ = 0;
};

}  // namespace weft
