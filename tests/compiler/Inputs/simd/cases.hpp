// Numbered cases, each of which applies one intrinsic, and the means to compare two ways of running them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>

/// Converts to any operand type.
struct Register {
  template <class T> operator T() const {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  alignas(64) unsigned char bytes[64];
};

struct State {
  Register a, b, c;
  Register memory, result;  ///< these are compared
};

/// How results are compared. Arithmetic may give any NaN, and an estimate has a relative error.
enum Match : std::uint8_t { exact, floats, doubles, estimated_floats, estimated_doubles };

struct Description {
  const char* text;
  Match match;
};

template <int Number> struct Case;

template <class T> void keep(State& state, const T& value) { std::memcpy(state.result.bytes, &value, sizeof value); }

#define CASE(match, ...)                                                        \
  template <> struct Case<__COUNTER__> {                                        \
    static constexpr Description description{#__VA_ARGS__, match};              \
    static void run(State& state) {                                             \
      [[maybe_unused]] const Register &a = state.a, &b = state.b, &c = state.c; \
      [[maybe_unused]] Register& memory = state.memory;                         \
      keep(state, (__VA_ARGS__));                                               \
    }                                                                           \
  };

#define AT(type) (reinterpret_cast<type*>(memory.bytes))

using Random = std::mt19937_64;

template <class T> T any_real(Random& random) {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {0,
                     0.5,
                     1,
                     1.5,
                     2.5,
                     Limits::infinity(),
                     Limits::quiet_NaN(),
                     Limits::signaling_NaN(),
                     Limits::max(),
                     Limits::min(),
                     Limits::denorm_min(),
                     65504,
                     65520,
                     0x1p-25,
                     0x1p31,
                     0x1p32,
                     0x1p63,
                     0x1p64,
                     T(2147483647.5),
                     T(4294967295.5)};
  const T size = random() % 2 == 0 ? edges[random() % std::size(edges)]
                                   : std::ldexp(static_cast<T>(random()), static_cast<int>(random() % 70) - 94);
  return random() % 2 == 0 ? size : -size;
}

template <class T> T any_integer(Random& random) {
  const T top = T{1} << (8 * sizeof(T) - 1);
  switch (random() % 5) {
    case 0: return top - 1 + random() % 3;
    case 1: return random() % 3 - 1;
    case 2: return random() % 70;
    case 3: return -(random() % 70);
    default: return random();
  }
}

template <class T> void fill(Register& whole, Random& random, T (*make)(Random&)) {
  for (std::size_t offset = 0; offset < sizeof whole; offset += sizeof(T)) {
    const T value = make(random);
    std::memcpy(whole.bytes + offset, &value, sizeof value);
  }
}

/// The operands mostly have lanes of one kind, so that their edge values meet.
inline State any_state(Random& random) {
  State state{};
  std::uint64_t kind = random();
  for (Register* each : {&state.a, &state.b, &state.c, &state.memory}) {
    if (random() % 4 == 0) kind = random();
    switch (kind % 8) {
      case 0: fill(*each, random, any_real<float>); break;
      case 1: fill(*each, random, any_real<double>); break;
      case 2: fill(*each, random, any_integer<std::uint8_t>); break;
      case 3: fill(*each, random, any_integer<std::uint16_t>); break;
      case 4: fill(*each, random, any_integer<std::uint32_t>); break;
      case 5: fill(*each, random, any_integer<std::uint64_t>); break;
      case 6:
        fill<std::uint8_t>(*each, random, [](Random& r) -> std::uint8_t { return r() % 16 == 0 ? 0 : 'a' + r() % 2; });
        break;
      default: fill<std::uint64_t>(*each, random, [](Random& r) -> std::uint64_t { return r(); });
    }
  }
  return state;
}

/// The bound that x86 gives for `rcpps` and `rsqrtps`.
inline constexpr double estimate_error = 1.5 * 0x1p-12;

template <class T> bool lanes_agree(const Register& got, const Register& wanted, bool is_estimate) {
  for (std::size_t offset = 0; offset < sizeof got; offset += sizeof(T)) {
    T x, y;
    std::memcpy(&x, got.bytes + offset, sizeof x);
    std::memcpy(&y, wanted.bytes + offset, sizeof y);
    const bool same_bits = std::memcmp(got.bytes + offset, wanted.bytes + offset, sizeof(T)) == 0;
    if (same_bits || (std::isnan(x) && std::isnan(y))) continue;
    // An estimate near the end of the range may fall on either side of it.
    const auto clamped = [](T value) {
      return std::clamp(value, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
    };
    if (!is_estimate || std::signbit(x) != std::signbit(y) ||
        !(std::abs(clamped(x) - clamped(y)) <=
          estimate_error * std::abs(clamped(y)) + 1.01 * std::numeric_limits<T>::min()))
      return false;
  }
  return true;
}

/// Prints the operands and both results if they differ.
inline bool agrees(const Description& description, const State& got, const State& wanted) {
  const Match match = description.match;
  const bool is_same = match == exact ? std::memcmp(&got.result, &wanted.result, sizeof(Register)) == 0
                       : match == floats || match == estimated_floats
                           ? lanes_agree<float>(got.result, wanted.result, match != floats)
                           : lanes_agree<double>(got.result, wanted.result, match != doubles);
  if (is_same && std::memcmp(&got.memory, &wanted.memory, sizeof(Register)) == 0) return true;
  std::printf("%s differs; a, b, c, the result and the wanted result are\n", description.text);
  for (const Register* each : {&got.a, &got.b, &got.c, &got.result, &wanted.result}) {
    for (int i = 0; i < 64; ++i) std::printf("%02x%s", each->bytes[i ^ 3], i == 63 ? "\n" : i % 4 == 3 ? " " : "");
  }
  return false;
}
