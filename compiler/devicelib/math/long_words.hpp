// The unsigned integers that hold software numbers' significands and their products.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

using Uint128 = unsigned __int128;

struct Uint256 {
  Uint128 high, low;

  constexpr Uint256(Uint128 value = 0) : high(0), low(value) {}
  constexpr Uint256(Uint128 upper, Uint128 lower) : high(upper), low(lower) {}

  friend constexpr bool operator==(Uint256 a, Uint256 b) = default;
  friend constexpr bool operator<(Uint256 a, Uint256 b) { return a.high == b.high ? a.low < b.low : a.high < b.high; }
  friend constexpr Uint256 operator|(Uint256 a, Uint256 b) { return {a.high | b.high, a.low | b.low}; }
  friend constexpr Uint256 operator+(Uint256 a, Uint256 b) {
    return {a.high + b.high + (a.low + b.low < a.low ? 1 : 0), a.low + b.low};
  }
  friend constexpr Uint256 operator-(Uint256 a, Uint256 b) {
    return {a.high - b.high - (a.low < b.low ? 1 : 0), a.low - b.low};
  }
  friend constexpr Uint256 operator<<(Uint256 a, int by) {
    const int near = by % 128;
    return by >= 128 ? Uint256{a.low << near, 0} : Uint256{a.high << near | a.low >> 1 >> (127 - near), a.low << near};
  }
  friend constexpr Uint256 operator>>(Uint256 a, int by) {
    const int near = by % 128;
    return by >= 128 ? Uint256{a.high >> near} : Uint256{a.high >> near, a.low >> near | a.high << 1 << (127 - near)};
  }
};

template <class Word> inline constexpr int bits_in = sizeof(Word) * 8;

constexpr std::uint64_t upper_half(Uint128 x) { return static_cast<std::uint64_t>(x >> 64); }
constexpr std::uint64_t lower_half(Uint128 x) { return static_cast<std::uint64_t>(x); }
constexpr Uint128 upper_half(Uint256 x) { return x.high; }
constexpr Uint128 lower_half(Uint256 x) { return x.low; }

constexpr int leading_zeros(std::uint64_t x) { return std::countl_zero(x); }
template <class Word> constexpr int leading_zeros(Word x) {
  const bool is_short = upper_half(x) == 0;
  return leading_zeros(is_short ? lower_half(x) : upper_half(x)) + (is_short ? bits_in<Word> / 2 : 0);
}

constexpr Uint128 full_product(std::uint64_t a, std::uint64_t b) { return Uint128{a} * b; }
constexpr Uint256 full_product(Uint128 a, Uint128 b) {
  const Uint128 lowest = full_product(lower_half(a), lower_half(b));
  const Uint128 first = full_product(upper_half(a), lower_half(b)) + upper_half(lowest);
  const Uint128 second = full_product(lower_half(a), upper_half(b)) + lower_half(first);
  return {full_product(upper_half(a), upper_half(b)) + upper_half(first) + upper_half(second),
          second << 64 | lower_half(lowest)};
}

/// Sets the last bit if anything was lost below it, which is all that rounding needs to know of the rest.
template <class Word> constexpr Word with_sticky_bit(Word x, bool is_inexact) { return x | Word{is_inexact ? 1U : 0U}; }

/// Shifts by any distance that is not negative. The top bit of `x` must be clear, unless the distance is smaller.
template <class Word> constexpr Word shift_right_sticky(Word x, int by) {
  by = std::min(by, bits_in<Word> - 1);
  return with_sticky_bit(x >> by, x >> by << by != x);
}
