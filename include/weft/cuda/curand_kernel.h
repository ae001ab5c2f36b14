// cuRAND's device API, for the generators XORWOW, Philox, MRG32k3a and Sobol'.
#pragma once
#pragma GCC system_header

#include "detail/curand_types.hpp"
#include "detail/mrg32k3a.hpp"
#include "detail/sobol.hpp"
#include "vector_types.h"

#include <cmath>
#include <type_traits>

/// Marsaglia's xorwow: a xorshift generator of 160 bits, plus a counter.
struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

/// Philox 4x32 with ten rounds (Salmon and others, 2011).
struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  ///< the next word of `output`
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};

struct curandStateSobol32 : weft::detail::cuda::sobol_state<unsigned> {};
struct curandStateSobol64 : weft::detail::cuda::sobol_state<unsigned long long> {};
struct curandStateScrambledSobol32 : weft::detail::cuda::sobol_state<unsigned> {};
struct curandStateScrambledSobol64 : weft::detail::cuda::sobol_state<unsigned long long> {};

using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;
using curandStateMRG32k3a_t = curandStateMRG32k3a;
using curandStateSobol32_t = curandStateSobol32;
using curandStateSobol64_t = curandStateSobol64;
using curandStateScrambledSobol32_t = curandStateScrambledSobol32;
using curandStateScrambledSobol64_t = curandStateScrambledSobol64;

namespace weft::detail::cuda {

inline void step_xorshift(unsigned (&v)[5]) {
  const unsigned t = v[0] ^ v[0] >> 2, next = v[4] ^ v[4] << 4 ^ t ^ t << 1;
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4], v[4] = next;
}

/// A polynomial over GF(2), modulo the characteristic polynomial of `step_xorshift`. The power x^n stands for n steps.
struct jump {
  unsigned words[5];

  /// Returns the sum of `start` after k calls of `step`, over the powers k that this polynomial has.
  template <class Step> jump apply(jump start, Step step) const {
    jump sum = {};
    for (const unsigned word : words) {
      for (int bit = 0; bit < 32; ++bit) {
        for (int i = 0; i < 5; ++i) sum.words[i] ^= start.words[i] & -(word >> bit & 1);
        step(start.words);
      }
    }
    return sum;
  }

  jump times(jump other) const {
    return apply(other, [](unsigned (&x)[5]) {
      constexpr unsigned modulus[] = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e};
      const unsigned overflow = -(x[4] >> 31);
      for (int i = 4; i >= 0; --i) x[i] = (x[i] << 1 | (i > 0 ? x[i - 1] >> 31 : 0)) ^ (modulus[i] & overflow);
    });
  }
};

inline void advance(unsigned (&v)[5], jump stride, unsigned long long count) {
  jump state = {{v[0], v[1], v[2], v[3], v[4]}};
  for (; count != 0; count /= 2) {
    if (count % 2 != 0) state = stride.apply(state, [](unsigned (&x)[5]) { step_xorshift(x); });
    stride = stride.times(stride);
  }
  for (int i = 0; i < 5; ++i) v[i] = state.words[i];
}

inline void add_to_counter(curandStatePhilox4_32_10& state, unsigned long long low, unsigned long long high) {
  uint4 x = state.ctr;
  const unsigned long long first = ((unsigned long long)x.y << 32 | x.x) + low;
  const unsigned long long second = ((unsigned long long)x.w << 32 | x.z) + high + (first < low);
  state.ctr = x = {(unsigned)first, (unsigned)(first >> 32), (unsigned)second, (unsigned)(second >> 32)};
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long left = 0xd2511f53ULL * x.x, right = 0xcd9e8d57ULL * x.z;
    x = {(unsigned)(right >> 32) ^ x.y ^ (state.key.x + round * 0x9e3779b9), (unsigned)right,
         (unsigned)(left >> 32) ^ x.w ^ (state.key.y + round * 0xbb67ae85), (unsigned)left};
  }
  state.output = x;
}

template <int Doublings> void skip_steps(curandStateMRG32k3a& state, unsigned long long count) {
  first_recurrence::skip<Doublings>(state.s1, count);
  second_recurrence::skip<Doublings>(state.s2, count);
}

/// Returns a number from 1 to the first recurrence's modulus.
inline unsigned step_both(curandStateMRG32k3a& state) {
  const unsigned first = first_recurrence::step(state.s1), second = second_recurrence::step(state.s2);
  return first - second + (first <= second ? first_recurrence::modulus : 0);
}

template <class State>
inline constexpr bool is_sobol =
    std::is_base_of_v<sobol_state<unsigned>, State> || std::is_base_of_v<sobol_state<unsigned long long>, State>;

/// Maps a word into (0, 1].
inline float to_uniform(unsigned word) { return word * 0x1p-32F + 0x1p-33F; }

template <class Pair, class T> Pair box_muller(T radial, T turn) {
  const T radius = std::sqrt(-2 * std::log(radial)), angle = turn * T(6.283185307179586);
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

}  // namespace weft::detail::cuda

inline void skipahead(unsigned long long count, curandStateXORWOW* state) {
  weft::detail::cuda::advance(state->v, {{2}}, count);
  state->d += 362437 * (unsigned)count;
}
/// A sequence has 2^67 numbers.
inline void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
  weft::detail::cuda::advance(state->v, {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}}, count);
}
inline void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                        curandStateXORWOW* state) {
  const unsigned low = 1099087573U * ((unsigned)seed ^ 0xaad26b49),
                 high = 2591861531U * ((unsigned)(seed >> 32) ^ 0xf7dcefdd);
  *state = {6615241 + high + low,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            0,
            0,
            0,
            0};
  skipahead_sequence(sequence, state);
  skipahead(offset, state);
}
inline unsigned curand(curandStateXORWOW* state) {
  weft::detail::cuda::step_xorshift(state->v);
  return state->v[4] + (state->d += 362437);
}

inline void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned word = state->STATE + count % 4;
  state->STATE = word % 4;
  weft::detail::cuda::add_to_counter(*state, count / 4 + word / 4, 0);
}
inline void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
  weft::detail::cuda::add_to_counter(*state, 0, count);
}
inline void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                        curandStatePhilox4_32_10* state) {
  *state = {{}, {}, {(unsigned)seed, (unsigned)(seed >> 32)}, (unsigned)(offset % 4), 0, 0, 0, 0};
  weft::detail::cuda::add_to_counter(*state, offset / 4, sequence);
}
inline unsigned curand(curandStatePhilox4_32_10* state) {
  const uint4 words = state->output;
  const unsigned next = state->STATE;
  state->STATE = (next + 1) % 4;
  if (next == 3) weft::detail::cuda::add_to_counter(*state, 1, 0);
  return next == 0 ? words.x : next == 1 ? words.y : next == 2 ? words.z : words.w;
}
inline uint4 curand4(curandStatePhilox4_32_10* state) {
  const uint4 a = state->output;
  weft::detail::cuda::add_to_counter(*state, 1, 0);
  const uint4 b = state->output;
  const unsigned next = state->STATE;
  return next == 0   ? a
         : next == 1 ? uint4{a.y, a.z, a.w, b.x}
         : next == 2 ? uint4{a.z, a.w, b.x, b.y}
                     : uint4{a.w, b.x, b.y, b.z};
}

inline void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
  weft::detail::cuda::skip_steps<0>(*state, count);
}
inline void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  weft::detail::cuda::skip_steps<76>(*state, count);
}
inline void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
  weft::detail::cuda::skip_steps<127>(*state, count);
}
inline void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                        curandStateMRG32k3a* state) {
  using namespace weft::detail::cuda;
  const unsigned long long low = 12345ULL * (seed == 0 ? 1 : (unsigned)seed ^ 0x55555555),
                           high = 12345ULL * (seed == 0 ? 1 : (unsigned)(seed >> 32) ^ 0xaaaaaaaa);
  *state = {};
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = (i == 1 ? high : low) % first_recurrence::modulus;
    state->s2[i] = (i == 1 ? low : high) % second_recurrence::modulus;
  }
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}
/// Stretches the generator's range to all 32 bits.
inline unsigned curand(curandStateMRG32k3a* state) { return weft::detail::cuda::step_both(*state) * 1.000000048662; }

template <class Word> void skipahead(unsigned long long count, weft::detail::cuda::sobol_state<Word>* state) {
  state->seek(state->i + count);
}
template <class Word>
void curand_init(const Word* directions, unsigned long long scramble, unsigned long long offset,
                 weft::detail::cuda::sobol_state<Word>* state) {
  for (int bit = 0; bit < state->bits; ++bit) state->direction_vectors[bit] = directions[bit];
  state->c = scramble;
  state->seek(offset);
}
template <class Word>
void curand_init(const Word* directions, unsigned long long offset, weft::detail::cuda::sobol_state<Word>* state) {
  curand_init(directions, 0, offset, state);
}
template <class Word> Word curand(weft::detail::cuda::sobol_state<Word>* state) { return state->next(); }

template <class State> float curand_uniform(State* state) {
  return weft::detail::cuda::uniform_of_point<float>(curand(state));
}
template <class State> double curand_uniform_double(State* state) {
  if constexpr (weft::detail::cuda::is_sobol<State>) return weft::detail::cuda::uniform_of_point<double>(curand(state));
  const unsigned low = curand(state);
  return (low ^ (unsigned long long)curand(state) << 21) * 0x1p-53 + 0x1p-54;
}
inline double curand_uniform_double(curandStateMRG32k3a* state) {
  return weft::detail::cuda::step_both(*state) * (1.0 / weft::detail::cuda::first_recurrence::modulus);
}
inline float curand_uniform(curandStateMRG32k3a* state) { return curand_uniform_double(state); }
inline double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  return {curand_uniform_double(state), curand_uniform_double(state)};
}
inline float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  using weft::detail::cuda::to_uniform;
  const uint4 words = curand4(state);
  return {to_uniform(words.x), to_uniform(words.y), to_uniform(words.z), to_uniform(words.w)};
}

template <class State> float2 curand_normal2(State* state) {
  const float radial = curand_uniform(state);
  return weft::detail::cuda::box_muller<float2>(radial, curand_uniform(state));
}
template <class State> double2 curand_normal2_double(State* state) {
  const double radial = curand_uniform_double(state);
  return weft::detail::cuda::box_muller<double2>(radial, curand_uniform_double(state));
}
inline float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}
template <class State> float curand_normal(State* state) {
  if constexpr (weft::detail::cuda::is_sobol<State>) {
    return weft::detail::cuda::normal_of_point<float>(curand(state));
  } else {
    if ((state->boxmuller_flag ^= 1) == 0) return state->boxmuller_extra;
    const float2 pair = curand_normal2(state);
    state->boxmuller_extra = pair.y;
    return pair.x;
  }
}
template <class State> double curand_normal_double(State* state) {
  if constexpr (weft::detail::cuda::is_sobol<State>) {
    return weft::detail::cuda::normal_of_point<double>(curand(state));
  } else {
    if ((state->boxmuller_flag_double ^= 1) == 0) return state->boxmuller_extra_double;
    const double2 pair = curand_normal2_double(state);
    state->boxmuller_extra_double = pair.y;
    return pair.x;
  }
}
template <class State> float curand_log_normal(State* state, float mean, float deviation) {
  return std::exp(mean + deviation * curand_normal(state));
}
template <class State> double curand_log_normal_double(State* state, double mean, double deviation) {
  return std::exp(mean + deviation * curand_normal_double(state));
}
template <class State> float2 curand_log_normal2(State* state, float mean, float deviation) {
  const float2 pair = curand_normal2(state);
  return {std::exp(mean + deviation * pair.x), std::exp(mean + deviation * pair.y)};
}
